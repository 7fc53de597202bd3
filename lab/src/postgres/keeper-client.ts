import { fork } from 'node:child_process';
import { projectFile } from '../paths.ts';
import {
  type KeeperPlan,
  type Numbered,
  type Outcome,
  type Request,
  type Started,
  valueOf,
} from './keeper-messages.ts';
import { stopAbandoned } from './local/cluster.ts';
import type { Provider } from './postgres.ts';
import { removeDirectory } from './stored.ts';

/** What the keeper would have done, had it not been killed. PGlite lives in the keeper, and has ended with it. */
async function cleanUpAfter(plan: KeeperPlan, { directory, temporaries }: Started): Promise<void> {
  if (plan.source === 'local') await stopAbandoned(plan, directory);
  await Promise.all(temporaries.map(removeDirectory));
}

/** Runs a provider in the keeper process, and stands in for it here. */
export async function startKeeper(plan: KeeperPlan, env?: NodeJS.ProcessEnv): Promise<Provider> {
  const keeper = fork(projectFile('dist/postgres-keeper.js'), {
    env: { ...process.env, ...env },
    execArgv: [],
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    // Ctrl-C goes to the terminal's whole process group, and Postgres must outlast the services as they drain.
    detached: process.platform !== 'win32',
  });
  const waiting = new Map<number, (outcome: Outcome) => void>();
  let lastId = 0;

  keeper.on('message', (reply: Numbered<Outcome>) => waiting.get(reply.id)?.(reply));
  const ended = new Promise<string>((resolve) => {
    keeper.on('exit', (code, signal) => resolve(signal ?? `exit code ${String(code)}`));
    keeper.on('error', (error) => resolve(error.message));
  });
  const died = ended.then((how) => `The process that runs Postgres has ended (${how}).`);

  async function ask<Answer>(request: Request): Promise<Answer> {
    const id = ++lastId;
    const answered = new Promise<Outcome>((resolve) => waiting.set(id, resolve));
    // Sending fails only if the keeper has gone, and `died` says so better.
    keeper.send({ id, ...request }, () => undefined);
    const outcome = await Promise.race([answered, died]);
    waiting.delete(id);
    if (typeof outcome === 'string') throw new Error(outcome);
    return valueOf(outcome) as Answer;
  }

  let isDismissed = false;
  async function dismiss(): Promise<void> {
    isDismissed = true;
    if (keeper.connected) keeper.disconnect();
    await ended;
  }

  async function crash(): Promise<void> {
    await ask({ do: 'crash' });
  }

  try {
    const started = await ask<Started>({ do: 'start', plan });
    // At once: in a few seconds the keeper's lock goes stale, and another launcher may take the directory.
    const cleaned = ended.then(() => (keeper.exitCode === 0 ? undefined : cleanUpAfter(plan, started)));
    cleaned.catch(() => undefined); // `stop` reports it.
    return {
      description: started.description,
      database: (bank) => ask({ do: 'database', bank }),
      crash: plan.source === 'local' ? crash : undefined,
      lost: new Promise((resolve) => void died.then((why) => isDismissed || resolve(new Error(why)))),
      stop: () => dismiss().then(() => cleaned),
    };
  } catch (error) {
    await dismiss();
    throw error;
  }
}
