import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { readSettingsFile } from '../../lab/src/settings/file.ts';
import { PRESETS } from '../../lab/src/settings/presets.ts';
import { pairsOf } from '../../lab/src/tune/grid.ts';
import { caveatAbout } from '../../lab/src/tune/report.ts';
import { readRequest } from '../../lab/src/tune/request.ts';
import { tunedText } from '../../lab/src/tune/tuned-file.ts';
import { commandLine } from '../lab/command-line.ts';
import { scratchFiles } from '../support/scratch-files.ts';
import { root } from '../support/processes.ts';

const { bcps } = commandLine();
const save = scratchFiles();

// A sweep of a few seconds, whose margins are so wide that a busy machine cannot change its verdicts.
const SMALL = `
rate: 5
slots: 28
budget: 2s
latency: { p50: 200ms, p90: 250ms, p99: 300ms }
goals: { lost: 30% }
sweep: { timeouts: [100ms, 1.2s], attempts: [1], bulkheads: [20], queue: 20, payments: 30 }
`;

test('on real banks it rules out a short timeout, writes settings that pass check, and confirms them', async () => {
  const { status, stdout, stderr } = await bcps('tune', save('small.yaml', SMALL), '--banks', '2', '--json');
  expect({ status, stderr }).toMatchObject({ status: 0 });
  const { pairs, window, confirmations, decisions, written } = JSON.parse(stdout);

  expect(pairs.map(({ verdict }) => verdict)).toEqual(['unsafe', 'safe']);
  expect(pairs[0].healthy.lost.count).toBeGreaterThan(20);
  expect(pairs[1].hung.slotsHeld).toBeGreaterThan(pairs[0].hung.slotsHeld);
  expect(window.chosen.timeoutMs).toBe(1_200);
  expect(confirmations.map(({ place, agrees }) => [place, agrees])).toEqual([
    ['as written', true],
    ['well below', true],
    ['well above', true],
  ]);
  // Thirty payments are enough for a median, and too few for a p99.
  expect(decisions[0]).toMatchObject({
    timeout: '1.2 s',
    p50: expect.stringMatching(/^\d/),
    p99: 'to be measured',
  });
  expect(await bcps('check', written, '--strict')).toMatchObject({ status: 0 });
}, 180_000);

test('it refuses to replace a file, before it starts anything', async () => {
  const theirs = save('mine.tuned.yaml', 'precious');
  const { status, stderr } = await bcps('tune', save('mine.yaml', SMALL));
  expect({ status, stderr }).toEqual({
    status: 2,
    stderr: expect.stringMatching(/^bcps: .* exists\. .*--force\n$/),
  });
  expect(readFileSync(theirs, 'utf8')).toBe('precious');
});

test.each([
  [200, 150],
  [500, 300],
  [1_000, 850],
])(
  "a budget of %d ms has room for a p99 of %d ms, whatever the lab's bank keeps back",
  async (budget, p99) => {
    const file = save(
      'tight.yaml',
      `{ rate: 5, slots: 28, budget: ${budget}, latency: { p50: 100, p99: ${p99} } }`,
    );
    expect(pairsOf(await readRequest(file)).some(({ timeoutMs }) => timeoutMs >= p99)).toBe(true);
  },
);

test('it says when the bank itself could not run on the settings that it wrote', async () => {
  const request = await readRequest(save('roomy.yaml', SMALL));
  const chosen = { timeoutMs: 400, attempts: 1, bulkhead: 20 };
  expect(caveatAbout(request, chosen)).toBeUndefined();
  expect(caveatAbout({ ...request, budget: 500 }, chosen)).toContain('for your service');
});

test('a file name given as the latency is told how to name a file', async () => {
  const file = save('bare.yaml', 'rate: 5\nslots: 28\nbudget: 2s\nlatency: calls.csv\n');
  await expect(readRequest(file)).rejects.toThrow(':4: latency: To read samples, write { file: calls.csv }');
});

test('latencies under a millisecond are not shown as 0', async () => {
  save('cache.csv', `ms\n${'0.25\n'.repeat(100)}`);
  const file = save('cache.yaml', 'rate: 5\nslots: 28\nbudget: 2s\nlatency: { file: cache.csv }\n');
  expect((await bcps('tune', file, '--plan')).stdout).toContain('p50 0.25 ms');
});

test.each(['black-friday', 'percentiles', 'from-csv', 'from-prometheus', 'no-window'])(
  'the example %s has something to try',
  async (name) => {
    expect(pairsOf(await readRequest(`${root}examples/tune/${name}.yaml`)).length).toBeGreaterThan(2);
  },
);

test("the safe preset is what tune writes for Black Friday's numbers at 1 s, 2 attempts and 20 slots", async () => {
  const request = await readRequest(`${root}examples/tune/black-friday.yaml`);
  const file = save('black-friday.yaml', tunedText(request, { timeoutMs: 1_000, attempts: 2, bulkhead: 20 }));
  expect((await readSettingsFile(file)).screening).toEqual(PRESETS.safe.screening);
});
