// As much of Postgres's wire protocol as it takes to see where one request ends and the next begins:
// https://www.postgresql.org/docs/current/protocol-message-formats.html
import type { Socket } from 'node:net';

const PROTOCOL_3 = 3;
const SSL_REQUEST = 80877103;
const GSS_REQUEST = 80877104;
const MAX_REQUEST_BYTES = 64 * 1024 * 1024;

/** Parse, Bind, Describe, Execute and Close, to which the client expects no answer yet. */
const STEPS = 'PBDEC';
/** Query, Sync and Flush, after which it waits for one. */
const ENDINGS = 'QSH';

const IDLE = message('Z', 'I');
export const SYNC = message('S', '');
export const STARTUP = startupMessage();

export function query(sql: string): Buffer {
  return message('Q', `${sql}\0`);
}

function message(type: string, body: string): Buffer {
  const bytes = Buffer.from(`${type}\0\0\0\0${body}`);
  bytes.writeInt32BE(bytes.length - 1, 1);
  return bytes;
}

/** A connection's first message is the only one with no type. A protocol version follows its length. */
function startupMessage(): Buffer {
  const bytes = message('-', '\0\0\0\0user\0postgres\0database\0postgres\0\0').subarray(1);
  bytes.writeInt16BE(PROTOCOL_3, 4);
  return bytes;
}

/** Whether a request is a COPY that would have Postgres stop and wait for rows, as psql's \copy is. */
export function copiesFromClient(request: Buffer): boolean {
  return /^Q.{4}\s*COPY\b.*\bFROM\s+STDIN\b/is.test(request.toString('latin1'));
}

/** Whether a reply ends in "ready for query, with no transaction open". */
export function endsIdle(reply: Buffer): boolean {
  return IDLE.equals(reply.subarray(-IDLE.length));
}

/**
 * Greets a client, then yields each of its requests once the whole of it has arrived. It ends when the client
 * says goodbye, hangs up or sends anything else, and a request that was only half sent is never seen.
 */
export async function* requestsFrom(socket: Socket, greeting: Buffer): AsyncGenerator<Buffer> {
  let greeted = false;
  let received = Buffer.alloc(0);
  // How far into `received` the complete steps of the next request reach.
  let end = 0;

  for await (const chunk of socket as AsyncIterable<Buffer>) {
    received = Buffer.concat([received, chunk]);
    if (received.length > MAX_REQUEST_BYTES) return;

    while (!greeted && received.length >= 8 && received.length >= received.readInt32BE(0)) {
      const length = received.readInt32BE(0);
      const code = received.readInt32BE(4);
      greeted = code >> 16 === PROTOCOL_3;
      // A CancelRequest ends here. PGlite cannot be interrupted, and what it is running may be someone else's.
      if (length < 8 || !(greeted || code === SSL_REQUEST || code === GSS_REQUEST)) return;
      socket.write(greeted ? greeting : 'N');
      received = received.subarray(length);
    }

    while (greeted && received.length >= end + 5) {
      const type = String.fromCharCode(received.readUInt8(end));
      const length = received.readInt32BE(end + 1);
      // Postgres answers an unknown message by ending the session, and this one is everybody's.
      if (length < 4 || !(STEPS + ENDINGS).includes(type)) return;
      if (received.length < end + 1 + length) break;
      end += 1 + length;
      if (ENDINGS.includes(type)) {
        yield received.subarray(0, end);
        received = received.subarray(end);
        end = 0;
      }
    }
  }
}
