// The keeper is a child of the launcher that owns Postgres. A launcher that is killed gets no chance to clean
// up, but the system closes its end of the channel, and the keeper cleans up for it.
import { isMainThread } from 'node:worker_threads';
import { claimDirectory, type Directory } from './directory.ts';
import { startEmbedded } from './embedded/banks.ts';
import { type KeeperPlan, type Numbered, outcomeOf, type Request, type Started } from './keeper-messages.ts';
import { startLocal } from './local/cluster.ts';
import type { Provider } from './postgres.ts';

let directory: Directory | undefined;
let starting: Promise<Provider> | undefined;
let stopping: Promise<void> | undefined;

async function start(plan: KeeperPlan): Promise<Provider> {
  directory = await claimDirectory(plan.dataDir, stop);
  return plan.source === 'local' ? startLocal(plan, directory) : startEmbedded(directory);
}

async function answer(request: Request): Promise<Started | string> {
  if (request.do === 'start' && !stopping) starting = start(request.plan);
  const provider = await starting;
  if (!directory || !provider || stopping) throw new Error('Postgres is not running.');

  switch (request.do) {
    case 'start':
      return {
        description: provider.description,
        directory: directory.path,
        temporaries: [...(directory.throwaway ? [directory.path] : []), ...(provider.temporaries ?? [])],
      };
    case 'database':
      return provider.database(request.bank);
    case 'crash':
      await provider.crash?.();
      return 'recovered';
  }
}

async function cleanUp(): Promise<void> {
  // A start in progress is allowed to finish, or it would bring Postgres up after the keeper had gone.
  const provider = await starting?.catch(() => undefined);
  try {
    await provider?.stop();
  } finally {
    await directory?.release();
  }
}

function stop(): void {
  stopping ??= cleanUp().then(() => process.exit());
}

if (isMainThread) {
  process.on('message', ({ id, ...request }: Numbered<Request>) => {
    // The callback keeps a reply to a launcher that has just died from raising an error here.
    void outcomeOf(answer(request)).then((outcome) => process.send?.({ id, ...outcome }, () => undefined));
  });
  for (const event of ['disconnect', 'SIGINT', 'SIGTERM', 'SIGHUP']) process.on(event, stop);
  // The launcher may have died while this file was loading.
  if (!process.connected) stop();
} else {
  // The keeper's threads start from this file too. Only they pay for loading PGlite.
  await import('./embedded/thread.ts');
}
