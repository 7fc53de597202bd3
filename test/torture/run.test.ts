import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from '@jest/globals';
import { HAZARDS, leftOutOn } from '../../lab/src/torture/hazards.ts';
import { scheduleOf } from '../../lab/src/torture/schedule.ts';
import { emptyTally } from '../../lab/src/torture/tally.ts';
import { verdictOn } from '../../lab/src/torture/verdict.ts';
import { root } from '../support/processes.ts';
import { eventually } from '../support/waiting.ts';

const busy = Object.fromEntries(Object.keys(emptyTally()).map((deed) => [deed, 1_000]));
const judge = (tally, rest = {}) =>
  verdictOn({
    tally: { ...busy, unacknowledgedReversals: 0, ...tally },
    hazards: HAZARDS,
    expiredShare: 0.1,
    found: { orphanedHolds: { count: 0 } },
    ...rest,
  });
const ORPHAN = { found: { orphanedHolds: { count: 1 } } };

test.each([
  ['a full run with no findings', 'held', {}, {}],
  ['no crash, where none is possible', 'held', { crashes: 0 }, { hazards: ['kills'] }],
  ['one orphan', 'failed', {}, ORPHAN],
  ['one orphan in a small run', 'failed', { approved: 3 }, ORPHAN],
  ['few approvals', 'invalid', { approved: 99 }, {}],
  ['no kill', 'invalid', { kills: 0 }, {}],
  ['mostly expired holds', 'invalid', {}, { expiredShare: 0.6 }],
  ['an orphan whose terminal gave up reversing', 'invalid', { unacknowledgedReversals: 1 }, ORPHAN],
])('the verdict on %s is %s', (_name, expected, tally, rest) => {
  const { verdict, invalidBecause } = judge(tally, rest);
  expect([verdict, invalidBecause.length]).toEqual([expected, Number(expected === 'invalid')]);
});

test.each([
  ['local', 'linux', []],
  ['local', 'win32', ['pauses']],
  ['server', 'darwin', ['crashes']],
  ['embedded', 'linux', ['crashes', 'backendKills']],
])('the source %s on %s leaves out %j', (source, platform, expected) => {
  expect(Object.keys(leftOutOn(source, platform))).toEqual(expected);
});

test('a run of so many payments keeps time by them, and waits for a hazard that has not struck', () => {
  const tally = emptyTally();
  const { clockMs, isOver } = scheduleOf({ payments: 10_000, durationMs: 0 }, ['kills'], tally);
  tally.payments = 5_000;
  expect([clockMs(), isOver()]).toEqual([7_500, false]);
  tally.payments = 10_000;
  expect(isOver()).toBe(false);
  tally.kills = 1;
  expect(isOver()).toBe(true);
});

test.each([
  [['--duration', '30'], '--duration must be from 1s'],
  [['reversal=false'], 'reversal'],
  [['--settings', 'absent.yaml'], 'no such file'],
])('bcps torture %j is refused before anything starts', (args, message) => {
  const { status, stderr } = spawnSync(process.execPath, ['dist/bcps.js', 'torture', ...args], { cwd: root });
  expect([status, String(stderr)]).toEqual([2, expect.stringContaining(message)]);
  expect(String(stderr)).not.toContain('Starting');
});

if (!leftOutOn('local', process.platform).pauses) {
  test('a paused process wakes when whoever paused it is killed', async () => {
    const victim = spawn(process.execPath, ['-e', 'setTimeout(() => {}, 60_000)'], { detached: true });
    const pausing = `
      const { whilePaused } = await import('./lab/src/torture/pause.ts');
      await whilePaused(${victim.pid}, () => new Promise(() => console.log('paused')));`;
    const pauser = spawn(process.execPath, ['--import=tsx', '--input-type=module', '-e', pausing], {
      cwd: root,
    });
    const state = () => String(spawnSync('ps', ['-o', 'stat=', '-p', String(victim.pid)]).stdout).trim();
    try {
      await once(pauser.stdout, 'data');
      await eventually(() => expect(state()).toMatch(/^T/));
      pauser.kill('SIGKILL');
      await eventually(() => expect(state()).toMatch(/^[RS]/));
    } finally {
      for (const child of [pauser, victim]) child.kill('SIGKILL');
    }
  });
}
