import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { chooseDriver } from '../../lab/src/lessons/drivers.ts';
import { faultWindowsOf } from '../../lab/src/reports/fault-windows.ts';
import { patchFromDotted } from '../../lab/src/settings/dotted.ts';
import { applyPatch } from '../../lab/src/settings/patch.ts';
import { PRESETS } from '../../lab/src/settings/presets.ts';
import { eventually, sleep } from '../support/waiting.ts';
import { commandLine, descendantsOf, expectGone } from './command-line.ts';
import { sharedLab } from './harness.ts';

const { start, bcps, inFolder } = commandLine();
const DRIVERS = [...new Set(['builtin', (await chooseDriver(undefined)).name])];
const MARKUP = '<script>alert("&nbsp;")</script>]]>\u0007';

/** Writes a lesson whose every payment meets an error, and gives its file's name. */
function lessonFile(id, { sent = 3, ...changes } = {}) {
  const arm = { role: 'other', label: '<b>', expect: { 'shops.sent': sent } };
  const lesson = {
    id,
    title: MARKUP,
    question: MARKUP,
    why: MARKUP,
    settings: { preset: 'naive', faults: { antifraude: { errorRate: 1 } } },
    traffic: [{ who: 'shops', at: 0, count: 3 }],
    settle: 0,
    arms: ['a', 'b'].map((name) => ({ name, ...arm })),
    ...changes,
  };
  writeFileSync(inFolder(`${id}.json`), JSON.stringify(lesson));
  return `${id}.json`;
}

describe('on a running lab', () => {
  const lab = sharedLab();
  const run = (...args) => start(['run', '--driver', 'builtin', '--lab', lab.launched.url, ...args]);
  const read = (name) => readFileSync(inFolder('out', 'deep', name), 'utf8');

  test('--out writes everything, as JSON, as JUnit and as one page', async () => {
    const files = [
      lessonFile('holds'),
      lessonFile('fails', { sent: 4 }),
      lessonFile('faultless', { settings: {} }),
    ];
    const { status, stdout } = await run(...files, '--seed', 42, '--out', 'out/deep', '--json').ended;
    expect(JSON.parse(stdout).lessons.map(({ verdict }) => verdict)).toEqual(['held', 'failed', 'invalid']);
    expect(status).toBe(3);

    const results = JSON.parse(read('results.json'));
    expect(results).toMatchObject({ seed: 42, driver: 'builtin', versions: { node: process.versions.node } });
    const [arm] = results.lessons[0].arms;
    expect(arm).toMatchObject({ settings: { seed: 42 }, audit: { paymentsChecked: 3 } });
    expect(arm.calls).toMatchObject(Array(3).fill({ status: 'failed', faults: ['antifraude:error'] }));

    const junit = read('junit.xml');
    expect(junit).toMatch(/<testsuites .*tests="12" failures="2" errors="2" skipped="2"/);
    expect(junit).toContain('<failure message="shops.sent was 3, expected exactly 4">');
    expect(junit).toContain('&lt;script>alert(&quot;&amp;nbsp;&quot;)');
    expect(junit).not.toContain('\u0007');

    const page = read('report.html');
    for (const text of [
      '1 of 3 lessons held',
      '<dd>42</dd>',
      'no fault took effect',
      'faults.antifraude.errorRate=1',
    ]) {
      expect(page).toContain(text);
    }
    expect(page.match(/<svg /g)).toHaveLength(3 * 2 * 4);
    expect(page.match(/<path class="window"/g)).toHaveLength(2 * 2 * 4);
    expect(page).toContain('&lt;script>alert(');
    expect(page).not.toMatch(/<script|NaN|undefined|\bsrc=|url\(|href="(?!#|data:)/);
  }, 60_000);

  test('a lesson that does not hold exits with 1, even if nobody reads the output', async () => {
    const { child, ended } = run(lessonFile('fails', { sent: 4 }));
    child.stdout.destroy();
    expect(await ended).toMatchObject({ status: 1, stderr: expect.not.stringContaining('EPIPE') });
  });
});

test('--out is refused before the run if it cannot take the reports', async () => {
  mkdirSync(inFolder('blocked', 'report.html'), { recursive: true });
  const file = lessonFile('holds');
  for (const answer of await Promise.all(
    [`${file}/out`, 'blocked'].map((out) => bcps('run', file, '--out', out)),
  )) {
    expect(answer).toEqual({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(/^bcps: --out: cannot write/),
    });
  }
});

test.each(DRIVERS.flatMap((driver) => ['SIGINT', 'SIGKILL'].map((signal) => [driver, signal])))(
  'with the %s driver, %s in the middle of a run leaves no process',
  async (driver, signal) => {
    const file = lessonFile('long', {
      settings: { faults: { antifraude: { latency: 'slow' } }, screening: { timeout: false } },
      traffic: [{ who: 'shops', rate: 5, until: '2m' }],
    });
    // A launcher that is killed cannot drop its databases, so it is not given the server that the tests share.
    const command = start(['run', file, '--driver', driver], signal === 'SIGKILL' ? {} : undefined);
    await eventually(() => expect(command.output.stdout).toContain('Running on'), 90_000);
    const k6s = () => descendantsOf(command.child.pid).filter((each) => each.command.startsWith('k6 run'));
    await eventually(() => expect(k6s()).toHaveLength(driver === 'k6' ? 2 : 0));
    await sleep(800); // For some payments to be under way. It must hold whether or not they are.

    const family = descendantsOf(command.child.pid);
    expect(family.length).toBeGreaterThanOrEqual(8);
    expect((await command.kill(signal)).status).toBe(signal === 'SIGINT' ? 130 : signal);
    await expectGone(family);
  },
  150_000,
);

test.each([
  ['that comes and goes', [], { 2: 'outage=true', 5: 'outage=false' }, [[2, 5]]],
  ['that worsens', [], { 2: 'errorRate=0.1', 5: 'errorRate=1' }, [[2, 9]]],
  ['from the start', ['errorRate=1'], { 5: 'errorRate=0' }, [[0, 5]]],
  ['throughout', ['capacity=true'], {}, [[0, 9]]],
  ['on top of a lasting limit', ['capacity=true'], { 3: 'latency=slow' }, [[3, 9]]],
  ['amid an everyday latency', ['latency=sluggish'], { 2: 'latency=8s', 5: 'latency=sluggish' }, [[2, 5]]],
  ['that is only a healthy speed', ['latency={p50: 80, p90: 150, p99: 250}'], {}, []],
  ['that is no fault', ['status=429'], {}, []],
])('the report marks a fault %s', (_title, lasting, timeline, windows) => {
  const patchOf = (...texts) => patchFromDotted(texts.map((text) => `faults.antifraude.${text}`));
  const changes = Object.entries(timeline).map(([at, text]) => ({ atMs: Number(at), set: patchOf(text) }));
  const marked = faultWindowsOf({ settings: applyPatch(PRESETS.safe, patchOf(...lasting)), changes }, 9);
  expect(marked.map(({ fromMs, untilMs }) => [fromMs, untilMs])).toEqual(windows);
});
