import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { play, type Plan } from '../../../k6/lib/play.ts';
import { openWire } from '../node-wire.ts';
import { projectFile } from '../paths.ts';
import { UsageError } from '../usage-error.ts';

export const DRIVER_NAMES = ['k6', 'builtin'] as const;

/** Sends an arm's traffic. Both drivers run the same terminals from the same plan. */
export interface Driver {
  readonly name: (typeof DRIVER_NAMES)[number];
  readonly description: string;
  /** Resolves when the run is over. The lab has its result. */
  drive(labUrl: string, plan: Plan, signal: AbortSignal): Promise<void>;
}

const run = promisify(execFile);

/** k6's exit status when a threshold is crossed, which here means that the arm was judged and did not hold. */
const THRESHOLD_CROSSED = 99;

export const builtinDriver: Driver = {
  name: 'builtin',
  description: 'the built-in terminals',
  async drive(labUrl, plan, signal) {
    const { wire, close } = openWire();
    // Once it is stopped, a terminal that is still repeating a reversal must fall silent.
    const untilStopped: typeof wire = (request) =>
      signal.aborted ? Promise.reject(new Error('Stopped')) : wire(request);
    try {
      await play(untilStopped, labUrl, plan);
    } finally {
      await close();
    }
  },
};

function k6Driver(version: string): Driver {
  return {
    name: 'k6',
    description: `k6 ${version}`,
    async drive(labUrl, plan, signal) {
      // No REST API, whose one port every arm would want.
      const options = ['--no-usage-report', '--quiet', '--address=', '--log-format=raw'];
      const variables = ['-e', `LAB_URL=${labUrl}`, '-e', `RUN=${plan.id}`];
      try {
        await run('k6', ['run', ...options, ...variables, projectFile('k6/lesson.ts')], {
          signal,
          maxBuffer: 64 * 2 ** 20,
        });
      } catch (error) {
        const { code, stderr = '' } = error as { code?: unknown; stderr?: string };
        if (code !== THRESHOLD_CROSSED)
          throw new Error(`k6 failed (${String(code)}): ${stderr.slice(-1_000)}`, { cause: error });
      }
    },
  };
}

/** Before 1.0, k6 did not run TypeScript unless it was told to. */
async function installedK6(): Promise<string | undefined> {
  const { stdout } = await run('k6', ['version'], { timeout: 10_000 }).catch(() => ({ stdout: '' }));
  return /\bv([1-9]\d*\.\d+\.\d+)/.exec(stdout)?.[1];
}

export async function chooseDriver(asked: Driver['name'] | undefined): Promise<Driver> {
  const version = asked === 'builtin' ? undefined : await installedK6();
  if (version) return k6Driver(version);
  if (asked === 'k6')
    throw new UsageError('k6 1.0 or later is not on the PATH. Install it, or use --driver builtin');
  return builtinDriver;
}
