import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';
import { listen } from '@bcps/runtime';
import { UsageError } from '../usage-error.ts';

/**
 * Below the ports that systems give to outgoing connections. One of those could be taken between finding it and
 * a service binding it, or while a service that has died is being restarted.
 */
const QUIET_PORTS = [10_100, 32_000] as const;
const MAX_TRIES = 20;

async function inARow(first: number, count: number): Promise<number[]> {
  const ports = Array.from({ length: count }, (_, index) => first + index);
  for (const port of ports) {
    const server = createServer();
    await listen(server, '127.0.0.1', port).catch((error: unknown) => {
      const isForbidden = (error as NodeJS.ErrnoException).code === 'EACCES';
      throw new UsageError(
        `Port ${port} ${isForbidden ? 'is not allowed for this user' : 'is already in use'}, ` +
          `and the bank needs ${first} to ${first + count - 1}. ` +
          'Choose another first port with --port, or --port 0 for any free ones.',
      );
    });
    await new Promise((closed) => server.close(closed));
  }
  return ports;
}

/** `count` ports in a row from `first`, or from anywhere if that is 0. All are tried before anything is started. */
export async function findPorts(first: number, count: number): Promise<number[]> {
  if (first + count > 65_536)
    throw new UsageError(`--port ${first} is too high: ${count} ports in a row are needed`);
  for (let tries = 1; ; tries++) {
    try {
      return await inARow(first || randomInt(...QUIET_PORTS), count);
    } catch (error) {
      if (first !== 0 || tries === MAX_TRIES) throw error;
    }
  }
}
