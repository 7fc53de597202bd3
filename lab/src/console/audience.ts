import type { WebSocket } from 'ws';
import type { Message } from './messages.ts';

const MAX_VIEWERS = 300;
/** About a minute of frames. A page that has fallen this far behind is dropped, and it dials again. */
const MAX_UNSENT_BYTES = 1024 * 1024;

/** The pages that are watching. */
export class Audience {
  readonly #sockets = new Set<WebSocket>();

  get size(): number {
    return this.#sockets.size;
  }

  admit(socket: WebSocket, greeting: readonly Message[]): void {
    socket.on('error', () => undefined); // `close` follows.
    if (this.size >= MAX_VIEWERS) {
      socket.close(1013, `At most ${MAX_VIEWERS} pages may watch`);
      return;
    }
    this.#sockets.add(socket);
    socket.on('close', () => this.#sockets.delete(socket));
    for (const message of greeting) socket.send(JSON.stringify(message));
  }

  tell(message: Message): void {
    const text = JSON.stringify(message);
    for (const socket of this.#sockets) {
      if (socket.bufferedAmount > MAX_UNSENT_BYTES) socket.terminate();
      else socket.send(text);
    }
  }
}
