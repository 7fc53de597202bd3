import { once } from 'node:events';
import { cp, mkdir, mkdtemp } from 'node:fs/promises';
import type { AddressInfo, ListenOptions } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Worker } from 'node:worker_threads';
import { projectFile } from '../../paths.ts';
import { UsageError } from '../../usage-error.ts';
import type { Directory } from '../directory.ts';
import { messageOf } from '../errors.ts';
import { layoutOf } from '../layout.ts';
import type { Provider } from '../postgres.ts';
import { createWhole, removeDirectory, storedVersion } from '../stored.ts';
import type { ThreadOptions } from './thread.ts';

/** A statement cannot be interrupted, so a thread still busy after this long is ended. Its log recovers it. */
const CLOSE_TIMEOUT_MS = 3_000;
/** A socket's whole path has to fit in about 100 bytes, and ours add up to 40 to the temporary directory's. */
const MAX_TMPDIR_BYTES = 60;

const ON_WINDOWS = process.platform === 'win32';

type Address = string | AddressInfo;

/** One PGlite for each bank, started when the bank first asks for it. */
export async function startEmbedded(directory: Directory): Promise<Provider> {
  // V8's optimiser takes as long over PGlite's WebAssembly as creating a database does, for little gain.
  setFlagsFromString('--liftoff-only');

  const { pglite } = layoutOf(directory.path);
  await mkdir(pglite, { recursive: true, mode: 0o700 });
  // PGlite asks for no password. What keeps other users out is that only we can enter this directory.
  const scratch = await mkdtemp(
    path.join(
      Buffer.byteLength(tmpdir()) > MAX_TMPDIR_BYTES && !ON_WINDOWS ? '/tmp' : tmpdir(),
      'bcps-pglite-',
    ),
  );
  const threads = new Set<Worker>();
  const openings: Promise<string>[] = [];
  let template: Promise<string> | undefined;

  function startThread(options: ThreadOptions): Worker {
    const thread = new Worker(projectFile('dist/postgres-keeper.js'), { workerData: options });
    threads.add(thread);
    return thread.once('exit', () => threads.delete(thread));
  }

  /** Creating a database takes seconds and copying one does not, so only the first new bank waits. */
  async function createTemplate(): Promise<string> {
    const empty = path.join(scratch, 'template');
    await once(startThread({ directory: empty }), 'exit');
    return empty;
  }

  async function open(bank: string, listen: ListenOptions): Promise<string> {
    const bankDir = path.join(pglite, bank);
    const major = await storedVersion(bankDir);
    if (major === undefined) {
      const empty = await (template ??= createTemplate());
      await createWhole(bankDir, (draft) => cp(empty, draft, { recursive: true }));
    }
    try {
      const thread = startThread({ directory: bankDir, listen });
      const [address] = (await once(thread, 'message')) as [Address];
      thread.on('error', (error) => console.error(`PGlite has failed for bank ${bank}: ${messageOf(error)}`));
      return urlOf(address);
    } catch (error) {
      if (major === undefined) throw error;
      throw new UsageError(
        `PGlite cannot open ${bankDir}, which was written by Postgres ${major} (${messageOf(error)}). ` +
          'Use the release that wrote it, or another data directory.',
      );
    }
  }

  return {
    description: 'PGlite (embedded Postgres: one statement at a time, no fsync)',
    temporaries: [scratch],
    database(bank) {
      const socket = path.join(scratch, `.s.PGSQL.${openings.length + 1}`);
      const opening = open(bank, ON_WINDOWS ? { host: '127.0.0.1', port: 0 } : { path: socket });
      openings.push(opening);
      return opening;
    },
    async stop() {
      await Promise.allSettled(openings);
      await Promise.allSettled([...threads].map(close));
      await removeDirectory(scratch);
    },
  };
}

async function close(thread: Worker): Promise<void> {
  const impatience = setTimeout(() => void thread.terminate(), CLOSE_TIMEOUT_MS);
  thread.postMessage('close');
  await once(thread, 'exit');
  clearTimeout(impatience);
}

/** `shared_session` tells a service to prepare no named statements, whose names would collide. */
function urlOf(address: Address): string {
  // Clients find a Unix socket from its directory and a port, which is the number that ends its name.
  const server =
    typeof address === 'string'
      ? `${encodeURIComponent(path.dirname(address))}:${path.extname(address).slice(1)}`
      : `${address.address}:${address.port}`;
  return `postgres://postgres@${server}/postgres?shared_session=true`;
}
