import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';

export class PortTaken extends Error {
  override readonly name = 'PortTaken';
  readonly port: number;

  constructor(port: number) {
    super(`Port ${port} is already in use; choose another with PORT`);
    this.port = port;
  }
}

/** Resolves to the port, which the system chooses if `port` is 0. */
export async function listen(server: Server, host: string, port: number): Promise<number> {
  try {
    await once(server.listen({ host, port, backlog: 4_096 }), 'listening');
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'EADDRINUSE' ? new PortTaken(port) : error;
  }
  return (server.address() as AddressInfo).port;
}
