import { once } from 'node:events';
import { createRequire } from 'node:module';

export const { WebSocket, WebSocketServer } = createRequire(
  new URL('../../lab/package.json', import.meta.url),
)('ws');

/** Listens as a page does, and keeps the latest message of each type. Rejects if it is turned away. */
export async function watch(url, { token = '', headers = {} } = {}) {
  const socket = new WebSocket(`${url}/api/console/stream?token=${token}`, { headers });
  const page = { close: () => socket.terminate() };
  socket.on('message', (data) => {
    const message = JSON.parse(data);
    page[message.type] = message;
  });
  await once(socket, 'open');
  return page;
}
