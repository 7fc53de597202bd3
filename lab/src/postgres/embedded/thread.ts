// One PGlite, in a thread of its own. It computes without yielding, and would otherwise hold up the other
// banks and keep the keeper from noticing that the launcher has gone.
import { once } from 'node:events';
import { createServer, type ListenOptions, type Socket } from 'node:net';
import { parentPort, workerData } from 'node:worker_threads';
import { PGlite } from '@electric-sql/pglite';
import { SharedSession } from './shared-session.ts';

export interface ThreadOptions {
  readonly directory: string;
  /** Without it, the thread creates the database and ends. */
  readonly listen?: ListenOptions;
}

async function serveUntilTold(db: PGlite, listen: ListenOptions): Promise<void> {
  const session = new SharedSession(db);
  const clients = new Map<Socket, Promise<void>>();
  const server = createServer({ noDelay: true }, (socket) => {
    // A connection that breaks is a client that has left, and `serve` tidies up after those.
    socket.on('error', () => undefined);
    const forget = (): void => {
      clients.delete(socket);
      socket.destroy();
    };
    clients.set(socket, session.serve(socket).then(forget, forget));
  });
  await once(server.listen(listen), 'listening');

  parentPort?.postMessage(server.address());
  await new Promise((resolve) => parentPort?.once('message', resolve));

  server.close();
  for (const socket of clients.keys()) socket.destroy();
  await Promise.all(clients.values());
}

const { directory, listen } = workerData as ThreadOptions;
const db = await PGlite.create(directory);
if (listen) await serveUntilTold(db, listen);
await db.close();
// In a thread this ends only the thread, which PGlite's timers would keep alive.
process.exit(0);
