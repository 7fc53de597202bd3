import { fork } from 'node:child_process';
import { projectFile } from '../paths.ts';
import { type KeeperPlan, type Numbered, type Outcome, type Request, valueOf } from './keeper-messages.ts';
import type { Provider } from './postgres.ts';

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
  const died = ended.then((how): Outcome => {
    return {
      failure: { message: `The process that runs Postgres has ended (${how}).`, isUsageError: false },
    };
  });

  async function ask(request: Request): Promise<string> {
    const id = ++lastId;
    const answered = new Promise<Outcome>((resolve) => waiting.set(id, resolve));
    // Sending fails only if the keeper has gone, and `died` says so better.
    keeper.send({ id, ...request }, () => undefined);
    const outcome = await Promise.race([answered, died]);
    waiting.delete(id);
    return valueOf(outcome);
  }

  function dismiss(): Promise<string> {
    if (keeper.connected) keeper.disconnect();
    return ended;
  }

  async function stop(): Promise<void> {
    const how = await dismiss();
    if (keeper.exitCode !== 0)
      throw new Error(`Postgres may still be running: its keeper ended with ${how}.`);
  }

  async function crash(): Promise<void> {
    await ask({ do: 'crash' });
  }

  try {
    return {
      description: await ask({ do: 'start', plan }),
      database: (bank) => ask({ do: 'database', bank }),
      crash: plan.source === 'local' ? crash : undefined,
      stop,
    };
  } catch (error) {
    await dismiss();
    throw error;
  }
}
