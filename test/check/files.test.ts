import { expect, test } from '@jest/globals';
import { checkFile } from '../../lab/src/check/check-file.ts';
import { builtInLesson, LESSON_IDS } from '../../lab/src/lessons/catalogue.ts';
import { commandLine } from '../lab/command-line.ts';
import { scratchFiles } from '../support/scratch-files.ts';
import { root } from '../support/processes.ts';

const { bcps } = commandLine();
const save = scratchFiles();

const REASONS = {
  cascade: ['no-timeout', 'screening.timeout'],
  'orphaned-hold': ['timeout-outlasts-caller', 'screening.timeout'],
  'lost-answer': ['no-reversals', 'reversals'],
  'short-timeout': ['timeout-below-p99', 'screening.timeout'],
  bulkhead: ['slots-run-out', 'screening.bulkhead'],
  'transient-errors': ['no-retry', 'screening.retry'],
  'retry-storm': ['retry-without-budget', 'screening.retry.budget'],
  'thundering-herd': ['retry-without-jitter', 'screening.retry.jitter'],
  'double-charge': ['retry-without-idempotency', 'idempotency'],
  'circuit-breaker': ['no-breaker', 'screening.breaker'],
  'policy-order': ['retry-inside-breaker', 'screening.order'],
  overload: ['no-rate-limit', 'gateway.rateLimit'],
  'honest-fallback': ['fallback-reports-success', 'validating.fallback'],
};

test.each(LESSON_IDS)(
  '%s: the broken arm is flagged for its reason, and the fixed arm is not',
  async (id) => {
    const [rule, key] = REASONS[id];
    const { arms } = await builtInLesson(id);
    const results = await checkFile(`${root}lessons/${id}.yaml`);
    const flagged = (role) => [
      ...new Set(
        results
          .filter((_, index) => arms[index].role === role)
          .map(({ findings }) =>
            findings.some((each) => each.rule === rule && each.key === key && each.lesson === id),
          ),
      ),
    ];
    expect({ broken: flagged('broken'), fixed: flagged('fixed') }).toEqual({
      broken: [true],
      fixed: [false],
    });
  },
);

test('a finding is placed at its key, or else at the preset that it came from', async () => {
  const file = save(
    'lines.yaml',
    '\uFEFF# Ours\r\npreset: naive\r\nscreening:\r\n  fallback: true\r\n  timeout: 10 s\r\n',
  );
  const [{ findings }] = await checkFile(file);
  const lines = Object.fromEntries(findings.map(({ key, line }) => [key, line]));
  expect(lines).toMatchObject({ 'screening.timeout': 5, 'screening.breaker': 3, reversals: 2 });
});

test.concurrent.each([
  ['preset: safe', [], 0, '0 errors and 0 warnings'],
  ['reversals: false', [], 1, ':1: error: reversals (no-reversals)'],
  ['reversals:  false', [], 1, 'bcps run lost-answer'],
  ['screening: { breaker: false }', [], 0, '0 errors and 1 warning.'],
  ['holding: { breaker: false }', ['--strict'], 1, '1 warning'],
  ['# Nothing', [], 2, 'There are no settings'],
  ['# Ours\rreversals: false\r', [], 1, ':2: error: reversals'],
  ['seed: 1', ['--rate', '300'], 1, '300/s × 80 ms'],
  ['seed: 2', ['--rate', 'fast'], 2, '--rate: Expected a number'],
  ['screening: { timout: 1s }', [], 2, ':1: screening.timout: Unknown key'],
])('bcps check on %j with %j exits with %d', async (text, options, expected, says) => {
  const file = save(`${Buffer.from(text).toString('hex')}.yaml`, text);
  const { status, stdout, stderr } = await bcps('check', file, ...options);
  expect(stdout + stderr).toContain(says);
  expect(status).toBe(expected);
});

test.each([
  ['```yaml\nreversals: false\n```\n', ':1: This is a Markdown fence'],
  ['reversals: false\n```\n', ':2: This is a Markdown fence'],
  ['seed: 1\nreversals:\u00A0false\ndeadline: true\n', ':2: There is a no-break space'],
  ['screening:\n\u00A0\u00A0timeout: 1s\n', ':2: There is a no-break space'],
  ['screening: { timeout: 1s,\u00A0breaker: false }\n', ':1: There is a no-break space'],
  ['// Ours\n{"reversals": false}\n', ':1: A comment starts with #'],
])('%j is refused for its real cause', async (text, says) => {
  await expect(checkFile(save('pasted.yaml', text))).rejects.toThrow(says);
});

test('a no-break space in a comment or a duration is neither refused nor blamed', async () => {
  const text = '# Note:\u00A0ours\nscreening: { timeout: 1.5\u00A0s }\n';
  expect((await checkFile(save('typeset.yaml', text)))[0].settings.screening.timeout).toBe(1_500);
  await expect(checkFile(save('typeset.yaml', `${text}sede: 1\n`))).rejects.toThrow(
    /^[^\n]*:3: sede: Unknown key$/,
  );
});

test('--json prints the findings and what was assumed', async () => {
  const { stdout } = await bcps(
    'check',
    save('off.json', '{"deadline": true,\n"reversals": false}'),
    '--json',
  );
  expect(JSON.parse(stdout)).toMatchObject({
    verdict: 'failed',
    assumed: [{ rate: 5, antifraudeP99Ms: 80 }],
    findings: [{ rule: 'no-reversals', line: 2, severity: 'error', lesson: 'lost-answer' }],
  });
});
