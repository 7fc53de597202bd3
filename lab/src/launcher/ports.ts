import { createServer, type Server } from 'node:net';
import { listen } from '@bcps/runtime';
import { UsageError } from '../usage-error.ts';

/** `count` ports in a row from `first`, or any free ones if that is 0. All are tried before anything is started. */
export async function findPorts(first: number, count: number): Promise<number[]> {
  const last = first + count - 1;
  if (last > 65_535) throw new UsageError(`--port ${first} is too high: ${count} ports in a row are needed`);
  const held: Server[] = [];
  const ports: number[] = [];
  try {
    while (ports.length < count) {
      const port = first && first + ports.length;
      const server = createServer();
      const refusal = (error: NodeJS.ErrnoException): never => {
        const cause = error.code === 'EACCES' ? 'is not allowed for this user' : 'is already in use';
        throw new UsageError(
          `Port ${port} ${cause}, and the bank needs ${first} to ${last}. ` +
            'Choose another first port with --port, or --port 0 for any free ones.',
        );
      };
      ports.push(await listen(server, '127.0.0.1', port).catch(refusal));
      held.push(server);
    }
    return ports;
  } finally {
    await Promise.all(held.map((server) => new Promise((closed) => server.close(closed))));
  }
}
