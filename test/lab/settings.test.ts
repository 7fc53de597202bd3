import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { draw } from '../../lab/src/chance.ts';
import { latencyMsOf } from '../../lab/src/host/latency.ts';
import { assignmentsOf, patchFromDotted } from '../../lab/src/settings/dotted.ts';
import { readSettingsFile } from '../../lab/src/settings/file.ts';
import { applyPatch } from '../../lab/src/settings/patch.ts';
import { DEFAULTS, PRESETS } from '../../lab/src/settings/presets.ts';
import { Settings } from '../../lab/src/settings/schema.ts';
import { commandLine } from './command-line.ts';
import { bankEffects } from './effects/bank.ts';
import { crossingEffects } from './effects/crossings.ts';
import { faultEffects } from './effects/faults.ts';

const { safe, naive } = PRESETS;
const { bcps, inFolder } = commandLine();
const after = (current, ...assignments) => applyPatch(current, patchFromDotted(assignments));

function keysIn({ properties = {}, anyOf = [] }) {
  const own = Object.entries(properties).flatMap(([key, inner]) => {
    const below = keysIn(inner);
    return below.length > 0 ? below.map((rest) => `${key}.${rest}`) : key;
  });
  return [...own, ...anyOf.flatMap(keysIn)];
}
const KEYS = keysIn(Settings.toJSONSchema({ io: 'input' }));

describe('every key of the schema', () => {
  test('has a test of its effect', () => {
    const tested = [...bankEffects, ...crossingEffects, ...faultEffects].flatMap(({ keys }) => keys);
    // `sizedFor.rate` is the one key that is not for the bank. Its test is next.
    expect(KEYS.filter((key) => !tested.includes(key))).toEqual(['sizedFor.rate']);
    expect(KEYS).toContain('holding.retry.budget.ratio');
  });

  test('sizedFor.rate is the rate that `bcps check` assumes', async () => {
    writeFileSync(inFolder('sized.yaml'), 'sizedFor: { rate: 777 }');
    expect((await bcps('check', 'sized.yaml')).stdout).toContain('777 payments a second');
  });

  test('is in the manual', () => {
    const manual = readFileSync(new URL('../../docs/settings.md', import.meta.url), 'utf8');
    const relative = (key) => key.replace(/^(forwarding|screening|holding|validating|faults\.[\w-]+)\./, '');
    expect(KEYS.filter((key) => !manual.includes(`\`${relative(key)}\``))).toEqual([]);
  });
});

describe('a patch', () => {
  test.each([
    ['300', 300],
    ['300ms', 300],
    ['1.5 s', 1_500],
    ['1,5s', 1_500],
    ['0.5 MIN', 30_000],
  ])('reads the duration %s', (text, ms) => {
    expect(after(safe, `screening.timeout=${text}`).screening.timeout).toBe(ms);
  });

  test('switches a defence off, on with its defaults, or on with some numbers', () => {
    expect(after(safe, 'screening.retry=false').screening.retry).toBe(false);
    expect(after(naive, 'screening.retry=true', 'screening.timeout=true').screening).toMatchObject({
      retry: safe.screening.retry,
      timeout: safe.screening.timeout,
    });
    expect(after(naive, 'screening.retry.attempts=5').screening.retry).toEqual({
      ...safe.screening.retry,
      attempts: 5,
    });
    expect(after(safe, 'validating.retry=true').validating.retry.attempts).toBe(3);
  });

  test('with `true` keeps the numbers of what is already on', () => {
    const tuned = after(safe, 'screening.retry.attempts=5', 'screening.timeout=2s');
    expect(after(tuned, 'screening.retry=true', 'screening.timeout=true')).toEqual(tuned);
  });

  test('applies its preset first, wherever that is written, and clears faults', () => {
    const faulty = after(safe, 'faults.cuentas.outage=true');
    expect(after(faulty, 'deadline=true', 'preset=naive')).toEqual({ ...naive, deadline: true });
  });

  test.each([
    ['screening.retry.atempts=3', 'screening.retry.atempts: Unknown key'],
    ['faults.visa.outage=true', 'faults.visa: Unknown key'],
    ['constructor.name=x', 'constructor: Unknown key'],
    ['__proto__.deadline=false', '__proto__: Unknown key'],
    ['preset=fast', 'preset: '],
    ['screening.timeout=soon', 'screening.timeout: Expected a duration'],
    ['screening.timeout=1,500', 'is ambiguous'],
    ['screening.timeout=0', 'screening.timeout: Must be from 1 to 60000 ms'],
    ['screening.order=[retry]', 'screening.order: Must list each'],
    ['tarjetas.slots=true', 'tarjetas.slots: '],
    ['tarjetas.slots=2.5', 'tarjetas.slots: Must be a whole number'],
    ['faults=true', 'faults: '],
    ['screening=true', 'screening: '],
    ['deadline=null', 'deadline: '],
    ['forwarding.fallback=true', 'forwarding.fallback: Must be false'],
    ['faults.cuentas.errorRate=20', 'faults.cuentas.errorRate: Must be from 0 to 1'],
    ['faults.cuentas.latency={p50: 9, p90: 5, p99: 1}', 'p50 ≤ p90 ≤ p99'],
    ['deadline', 'Expected KEY=VALUE'],
  ])('refuses %s by name', (assignment, message) => {
    expect(() => after(safe, assignment)).toThrow(message);
  });

  test('of whole settings gives those settings, whatever was there before', () => {
    const assignments = [safe, naive, DEFAULTS, PRESETS['high-volume']].flatMap(assignmentsOf);
    const settings = fc
      .array(fc.constantFrom(...assignments), { maxLength: 30 })
      .map((chosen) => chosen.reduce((current, assignment) => after(current, assignment), safe));
    fc.assert(
      fc.property(settings, settings, (before, wanted) => {
        expect(applyPatch(before, JSON.parse(JSON.stringify(wanted)))).toEqual(wanted);
        expect(after(before, ...assignmentsOf(wanted))).toEqual(wanted);
      }),
      { seed: 1, numRuns: 25 },
    );
  });
});

describe('a settings file', () => {
  const read = (text) => (
    writeFileSync(inFolder('bank.yaml'), text),
    readSettingsFile(inFolder('bank.yaml'))
  );

  test.each([
    '\uFEFFpreset: naive\r\n\r\nscreening:\r\n  timeout: 1,5 s\r\n',
    '{"preset": "naive", "screening": {"timeout": 1500}}',
  ])('is read as people save it: %j', async (text) => {
    expect(await read(text)).toEqual(after(naive, 'screening.timeout=1500'));
  });

  test('has its mistakes named by line and key', async () => {
    await expect(read('preset: naive\nscreening:\n  timout: 1s')).rejects.toThrow(
      'bank.yaml:3: screening.timout: Unknown key',
    );
  });
});

test.each([
  ['sluggish', [150, 300, 1_000]],
  [{ p50: 40, p90: 400, p99: 900 }, [40, 400, 900]],
  [{ p50: 100, p90: 110, p99: 3_000 }, [100, 110, 3_000]],
])('the latency %j has the percentiles that it claims', (latency, claimed) => {
  const drawn = Array.from({ length: 20_000 }, (_, call) =>
    latencyMsOf(latency, (name) => draw(1, call, name)),
  );
  // As the share of calls within each time, which a steep tail does not make noisy.
  const [p50, p90, p99] = claimed.map((ms) => drawn.filter((each) => each <= ms).length / drawn.length);
  expect(Math.abs(p50 - 0.5)).toBeLessThan(0.015);
  expect(Math.abs(p90 - 0.9)).toBeLessThan(0.01);
  expect(Math.abs(p99 - 0.99)).toBeLessThan(0.003);
});
