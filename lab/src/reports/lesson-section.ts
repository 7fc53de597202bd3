import { html } from 'htm/preact';
import type { ComponentChild } from 'preact';
import { stringify } from 'yaml';
import { FINDING_NAMES, FINDINGS } from '../bank/audit.ts';
import { formatEuros, formatMeasure, formatMs } from '../formats.ts';
import type { ArmResult, Verdict } from '../lessons/judge.ts';
import type { LessonResult } from '../lessons/run-lesson.ts';
import { assignmentsOf } from '../settings/dotted.ts';
import { PRESETS } from '../settings/presets.ts';
import { CHARTS, endMsOf, type Chart } from './charts.ts';
import { faultWindowsOf } from './fault-windows.ts';
import { plot } from './plot.ts';
import { complaintsOf } from './run-record.ts';

type Arms = readonly ArmResult[];

const VERDICTS: Record<Verdict, string> = { held: '✓ Held', failed: '✗ Did not hold', invalid: '? Invalid' };

export const badgeOf = (verdict: Verdict): ComponentChild =>
  html`<span class="badge is-${verdict}">${VERDICTS[verdict]}</span>`;

const nameOf = ({ role, label }: ArmResult): ComponentChild =>
  html`${role !== 'other' && html`<span class="role is-${role}">${role}</span> `}${label}`;

const sideBySide = (arms: Arms, cell: (arm: ArmResult) => ComponentChild): ComponentChild =>
  html`<div class="arms of-${arms.length}">
    ${arms.map(
      (arm) =>
        html`<div>
          <h4>${nameOf(arm)}</h4>
          ${cell(arm)}
        </div>`,
    )}
  </div>`;

function tableOf(arms: Arms, rows: [string, (arm: ArmResult) => ComponentChild][]): ComponentChild {
  const body = rows.map(
    ([label, cell]) =>
      html`<tr>
        <th scope="row">${label}</th>
        ${arms.map((arm) => html`<td>${cell(arm)}</td>`)}
      </tr>`,
  );
  return html`<div class="scrolls">
    <table>
      <thead>
        <tr>
          <td></td>
          ${arms.map((arm) => html`<th scope="col">${nameOf(arm)}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${body}
      </tbody>
    </table>
  </div>`;
}

function chartOf(chart: Chart, arms: Arms): ComponentChild {
  const endMs = Math.max(...arms.map(endMsOf));
  const top = Math.max(...arms.map((arm) => chart.top(arm)));
  const legend = Object.entries({ ...chart.legend, window: 'fault' }).map(
    ([kind, meaning]) => html`<span><i class=${kind}></i>${meaning}</span>`,
  );
  const plotOf = (arm: ArmResult): ComponentChild => {
    const frame = {
      label: `${chart.title}: ${arm.label}. The highest is ${chart.format(chart.top(arm))}.`,
      format: chart.format,
      windows: faultWindowsOf(arm, endMsOf(arm)),
      changesAtMs: arm.changes.map(({ atMs }) => atMs),
    };
    return plot({ ...frame, endMs, top }, (scales) => chart.draw(arm, scales));
  };
  return html`<figure>
    <figcaption><b>${chart.title}</b><span class="legend">${legend}</span></figcaption>
    ${sideBySide(arms, plotOf)}
  </figure>`;
}

function checksOf({ checks }: ArmResult): ComponentChild {
  const items = checks.map(
    ({ measure, actual, expected, isMet }) =>
      html`<li>
        <b class=${isMet ? 'is-held' : 'is-failed'}>${isMet ? '✓' : '✗'}</b>
        <span><code>${measure}</code> <small>${expected}</small></span>
        <b>${formatMeasure(measure, actual)}</b>
      </li>`,
  );
  return html`<ul class="checks">
    ${items}
  </ul>`;
}

function auditOf(arms: Arms): ComponentChild {
  const findings = FINDING_NAMES.map((name): Parameters<typeof tableOf>[1][number] => [
    FINDINGS[name],
    ({
      audit: {
        [name]: { count, cents },
      },
    }) => (count === 0 ? 'none' : html`<b class="is-failed">${count}, for ${formatEuros(cents)}</b>`),
  ]);
  return tableOf(arms, [['Payments checked', ({ audit }) => audit.paymentsChecked], ...findings]);
}

function settingsOf({ settings, changes }: ArmResult): ComponentChild {
  const usual = new Set(assignmentsOf(PRESETS[settings.preset]));
  const own = assignmentsOf(settings).filter((assignment) => !usual.has(assignment));
  const timeline = changes.flatMap(({ atMs, set }) => [`\n# at ${formatMs(atMs)}`, ...assignmentsOf(set)]);
  return html`
    <pre>${[`preset=${settings.preset}`, ...own, ...timeline].join('\n')}</pre>
    <details>
      <summary>Every setting at the start</summary>
      <pre>${stringify(settings)}</pre>
    </details>
  `;
}

/** The explanation is of what should have happened, so it is given only if that did. */
function explanationOf({ verdict, why, cost, errors, arms }: LessonResult): ComponentChild {
  if (verdict === 'held') {
    return Object.entries({ Why: why, Cost: cost }).map(
      ([name, text]) => text && html`<p><b>${name}.</b> ${text}</p>`,
    );
  }
  return [...errors, ...arms.flatMap(complaintsOf)].map((text) => html`<p class="complaint">${text}</p>`);
}

export function lessonSection(lesson: LessonResult, anchor: string): ComponentChild {
  const { id, title, question, verdict, durationMs, rows, arms } = lesson;
  const comparison = tableOf(
    arms,
    rows.map(({ measure, label }) => [label, ({ measures }) => formatMeasure(measure, measures[measure])]),
  );
  const evidence = (): ComponentChild => html`
    <h3>Over time</h3>
    ${CHARTS.map((chart) => chartOf(chart, arms))}
    <h3>Checks</h3>
    ${sideBySide(arms, checksOf)}
    <h3>Audit</h3>
    ${auditOf(arms)}
    <h3>Settings</h3>
    ${sideBySide(arms, settingsOf)}
  `;
  return html`<section id=${anchor}>
    <p class="eyebrow">${badgeOf(verdict)} <code>${id}</code> ${formatMs(durationMs)}</p>
    <h2>${title}</h2>
    <p class="question">${question}</p>
    <div class="comparison">${arms.length > 0 && comparison}</div>
    ${explanationOf(lesson)} ${arms.length > 0 && evidence()}
  </section>`;
}
