import { createServer, IncomingMessage, ServerResponse, STATUS_CODES, type Server } from 'node:http';
import type { Duplex } from 'node:stream';
import { Problem } from '@bcps/contracts';
import type { Express, Request, Response } from 'express';

/** Answers a request that was too broken, too slow or too large to reach Express. */
function refuse(error: NodeJS.ErrnoException, socket: Duplex): void {
  if (!socket.writable || error.code === 'ECONNRESET') return void socket.destroy();
  const { document } =
    error.code === 'ERR_HTTP_REQUEST_TIMEOUT'
      ? new Problem('request-timeout', 'A request must arrive whole within 5 s')
      : error.code === 'HPE_HEADER_OVERFLOW'
        ? new Problem('too-large', 'The headers may have at most 16384 bytes', { status: 431 })
        : new Problem('invalid-request', 'This is not valid HTTP');
  const body = JSON.stringify(document);
  const head = [
    `HTTP/1.1 ${document.status} ${STATUS_CODES[document.status] ?? ''}`,
    'connection: close',
    'content-type: application/problem+json',
    `content-length: ${Buffer.byteLength(body)}`,
  ];
  socket.end(`${head.join('\r\n')}\r\n\r\n${body}`, () => socket.destroy());
  // A client that has stopped reading never lets the answer go out, and would keep its connection for ever.
  setTimeout(() => socket.destroy(), 1_000).unref();
}

/** An HTTP server for the app, which slow or idle clients cannot keep occupied. */
export function httpServerFor(app: Express): Server {
  // Express swaps the prototype of every request and response, which costs V8 its optimised code for them.
  // Objects that are born with the right prototype make the swap do nothing.
  class AppRequest extends IncomingMessage {}
  class AppResponse<Asked extends IncomingMessage> extends ServerResponse<Asked> {}
  app.request = Object.setPrototypeOf(AppRequest.prototype, app.request) as Request;
  app.response = Object.setPrototypeOf(AppResponse.prototype, app.response) as Response;

  const server = createServer(
    {
      IncomingMessage: AppRequest,
      ServerResponse: AppResponse,
      requestTimeout: 5_000,
      // The app checks it, because Node's own refusal would not be a problem document.
      requireHostHeader: false,
      connectionsCheckingInterval: 1_000,
      // Longer than any client's, so that the client is the one to close and never writes to a closing socket.
      keepAliveTimeout: 65_000,
    },
    app,
  );
  server.maxConnections = 10_000;
  // An unknown `Expect` may be ignored, which beats Node's empty 417.
  server.on('checkExpectation', (request, response) => server.emit('request', request, response));
  // When every connection is taken, the idle ones make way, so that they cannot lock out a terminal for long.
  return server.on('drop', () => server.closeIdleConnections()).on('clientError', refuse);
}
