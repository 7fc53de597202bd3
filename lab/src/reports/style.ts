/** The marks' colours differ in lightness as well as hue, so they survive colour blindness and a grey printer. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f3f4f7; --card: #fff; --ink: #17202e; --faint: #5a6577; --rule: #e0e4eb;
  --held: #0b7158; --failed: #b92534; --invalid: #8a5a00;
  --good: #35b597; --refused: #f2bb45; --bad: #c42b3c; --work: #6f9be8; --window: #8262d626;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0e131b; --card: #181f2b; --ink: #e7ebf2; --faint: #9ba7ba; --rule: #2c3646;
    --held: #58d3b2; --failed: #ff8791; --invalid: #f2bb45; --bad: #e5485a; --window: #a68cf02e;
  }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); font: 16px/1.5 system-ui, sans-serif; overflow-wrap: break-word; }
code, pre { font: 0.82rem/1.5 ui-monospace, Menlo, Consolas, monospace; }
header, main { padding: 2rem max(0.75rem, 50% - 36rem); }
header { background: #14213a; color: #fff; --faint: #aebbd3; }
h1 { margin: 0.2rem 0 1.2rem; font-size: 2.4rem; line-height: 1.15; letter-spacing: -0.02em; }
h2 { margin: 0.6rem 0 0.4rem; font-size: 1.6rem; line-height: 1.25; letter-spacing: -0.01em; }
h3 { margin: 2.2rem 0 0.8rem; padding-top: 1.2rem; border-top: 1px solid var(--rule); }
h4 { margin: 0 0 0.3rem; font-size: 0.85rem; }
p { max-width: 52rem; }
dl { display: flex; flex-wrap: wrap; gap: 0.6rem 1.6rem; margin: 0; font-size: 0.9rem; }
dd { margin: 0; }
dt, small, summary, .eyebrow, .question, .legend { color: var(--faint); }
.eyebrow { display: flex; gap: 0.8rem; align-items: center; margin: 0; font-size: 0.9rem; }
.question { margin-top: 0; font-size: 1.05rem; }
nav, section { margin-bottom: 1.5rem; border: 1px solid var(--rule); border-radius: 12px; background: var(--card); }
section { padding: clamp(0.9rem, 3vw, 2rem); }
nav a { display: flex; flex-wrap: wrap; gap: 0.2rem 1rem; align-items: center; padding: 0.6rem clamp(0.9rem, 3vw, 2rem); color: inherit; text-decoration: none; }
nav a + a { border-top: 1px solid var(--rule); }
nav a:hover span:last-child { text-decoration: underline; }
nav code { min-width: 9rem; color: var(--faint); }
.badge { padding: 0.1rem 0.7rem; border: 1.5px solid; border-radius: 1rem; font-size: 0.85rem; font-weight: 700; white-space: nowrap; }
.role { margin-right: 0.3rem; font-size: 0.7rem; letter-spacing: 0.06em; text-transform: uppercase; }
.is-held, .is-fixed { color: var(--held); }
.is-failed, .is-broken { color: var(--failed); }
.is-invalid, .is-cost { color: var(--invalid); }
.complaint { padding-left: 0.8rem; border-left: 3px solid var(--failed); }
.scrolls { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 0.92rem; font-variant-numeric: tabular-nums; }
th, td { padding: 0.35rem 0 0.35rem 1rem; border-bottom: 1px solid var(--rule); text-align: right; }
tbody th { padding-left: 0; font-weight: 400; text-align: left; }
tbody td { white-space: nowrap; }
thead .role { display: block; margin: 0; }
.comparison { margin: 1.2rem 0; }
.comparison table { font-size: 1.05rem; }
.comparison tbody td { font-weight: 600; }
.arms { display: grid; gap: 1rem 1.8rem; grid-template-columns: minmax(0, 1fr); }
@media (min-width: 44rem) { .arms { grid-template-columns: repeat(2, minmax(0, 1fr)); } }
@media (min-width: 64rem) { .of-3 { grid-template-columns: repeat(3, minmax(0, 1fr)); } .of-3 text { font-size: 13px; } }
figure { margin: 0 0 1.4rem; break-inside: avoid; }
figcaption, .legend { display: flex; flex-wrap: wrap; gap: 0.2rem 1rem; align-items: baseline; }
figcaption { justify-content: space-between; margin-bottom: 0.5rem; }
.legend { font-size: 0.8rem; }
.legend i { display: inline-block; width: 0.75rem; height: 0.75rem; margin-right: 0.35rem; border-radius: 2px; background: var(--mark); vertical-align: -1px; }
.legend .ring { border: 1.5px solid var(--ink); border-radius: 50%; }
.legend .limit { height: 0; border-top: 2px solid var(--ink); vertical-align: 3px; }
.legend .window { border-top: 2px solid #8262d6; }
svg { display: block; width: 100%; overflow: visible; }
text { fill: var(--faint); font-size: 10px; }
path { fill: var(--mark, none); }
.good { --mark: var(--good); } .refused { --mark: var(--refused); } .failed { --mark: var(--bad); }
.work { --mark: var(--work); } .window { --mark: var(--window); }
.dots { stroke: var(--mark); stroke-width: 3.5; stroke-linecap: round; }
.ring, .limit { fill: none; stroke: var(--ink); stroke-width: 1.2; }
.grid { stroke: #8894a833; }
.change { stroke: #8262d6; stroke-width: 1.5; stroke-dasharray: 3 3; }
.rule { stroke: #8262d6; stroke-width: 3; }
.checks { margin: 0; padding: 0; list-style: none; font-size: 0.9rem; }
.checks li { display: flex; gap: 0.5rem; padding: 0.3rem 0; border-bottom: 1px solid var(--rule); }
.checks span { flex: 1; min-width: 0; }
.checks b, .checks small { white-space: nowrap; }
pre { margin: 0 0 0.5rem; padding: 0.7rem 0.9rem; border-radius: 8px; background: var(--page); white-space: pre-wrap; }
summary { cursor: pointer; font-size: 0.85rem; }
@media (max-width: 44rem) { h1 { font-size: 1.9rem; } table, .comparison table { font-size: 0.8rem; } th, td { padding-left: 0.5rem; } }
@media print { * { print-color-adjust: exact; } section + section { break-before: page; } }
`;
