// Under Compose: takes a bank's published ports, and passes each connection on to a replica of its service.
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { SERVICE_NAMES } from '@bcps/contracts';
import { listen } from '@bcps/runtime';
import { hostOf, publishedPortOf, SERVICE_PORT } from './layout.ts';

const CONNECT_WITHIN_MS = 1_000;

async function connectToAny(host: string, turn: number): Promise<Socket> {
  const addresses = (await lookup(host, { all: true })).map(({ address }) => address).sort();
  const first = turn % addresses.length;
  for (const address of [...addresses.slice(first), ...addresses.slice(0, first)]) {
    const socket = connect({ host: address, port: SERVICE_PORT, noDelay: true });
    try {
      await once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_WITHIN_MS) });
      return socket;
    } catch {
      socket.destroy();
    }
  }
  throw new Error(`No replica of ${host} answers`);
}

/** When either side goes, so does the other: a service must see its caller hang up. */
function splice(caller: Socket, replica: Socket): void {
  if (caller.destroyed) return void replica.destroy();
  for (const [from, to] of [
    [caller, replica],
    [replica, caller],
  ] as const) {
    from.on('error', () => to.destroy()).on('close', () => to.destroySoon());
    from.pipe(to);
  }
}

const [bank = 'main'] = process.argv.slice(2);
for (const service of SERVICE_NAMES) {
  let turn = 0;
  const server = createServer({ noDelay: true }, (caller) => {
    caller.on('error', () => undefined);
    connectToAny(hostOf(bank, service), turn++).then(
      (replica) => splice(caller, replica),
      () => caller.destroy(),
    );
  });
  await listen(server, '0.0.0.0', publishedPortOf(bank, service));
}
// A container's first process gets no default handler.
process.on('SIGTERM', () => process.exit(0));
