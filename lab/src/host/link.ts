import { WebSocket } from 'ws';
import { LINK_PATH, type HostIdentity, type HostMessage, type Orders } from '../link-messages.ts';

const REDIAL_MS = 200;
/** Reports for a lab that has stopped reading are dropped, rather than kept in memory. */
const MAX_UNSENT_BYTES = 4 * 1024 * 1024;

/**
 * A host's line to the lab. The host dials, so the lab needs no discovery, and the line is no part of the
 * service's HTTP server, so it works under saturation. While the lab is away the last orders stand.
 */
export function dialLab(
  labUrl: string,
  { bank, service, pid }: HostIdentity,
  onOrders: (orders: Orders) => void,
): (message: HostMessage) => void {
  const url = new URL(
    `${LINK_PATH}?${new URLSearchParams({ bank, service, pid: String(pid) }).toString()}`,
    labUrl,
  );
  let socket: WebSocket;
  // Before its first orders, a host would confirm a revision that came from an earlier lab, which counted its own.
  let hasOrders = false;
  const dial = (): void => {
    hasOrders = false;
    socket = new WebSocket(url, { handshakeTimeout: 2_000 })
      .on('message', (data: Buffer) => {
        hasOrders = true;
        onOrders(JSON.parse(data.toString()) as Orders);
      })
      .on('error', () => undefined) // `close` follows.
      .on('close', () => setTimeout(dial, REDIAL_MS));
  };
  dial();
  return (message) => {
    if (hasOrders && socket.readyState === WebSocket.OPEN && socket.bufferedAmount < MAX_UNSENT_BYTES)
      socket.send(JSON.stringify(message));
  };
}
