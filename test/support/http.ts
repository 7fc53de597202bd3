import { request as send } from 'node:http';
import { connect, createServer } from 'node:net';
import { once } from 'node:events';

/** One request on a connection of its own. Unlike `fetch`, it sends any header and path exactly as given. */
export function request(url, method, path, { body, headers = {}, signal } = {}) {
  const text = body === undefined || typeof body === 'string' ? body : JSON.stringify(body);
  const framing = text !== undefined && {
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(text),
  };
  const options = { method, path, signal, agent: false, headers: { ...framing, ...headers } };
  return new Promise((resolve, reject) => {
    const outgoing = send(url, options, (incoming) => {
      const chunks = [];
      incoming.on('data', (chunk) => chunks.push(chunk)).on('error', reject);
      incoming.on('end', () => {
        const answer = Buffer.concat(chunks).toString();
        const isJson = answer && incoming.headers['content-type']?.includes('json');
        const { statusCode: status, headers } = incoming;
        resolve({ status, headers, body: isJson ? JSON.parse(answer) : answer });
      });
    });
    outgoing.on('error', reject).end(text === undefined ? undefined : Buffer.from(text));
  });
}

export const clientOf = (url) => ({
  url,
  get: (path, options) => request(url, 'GET', path, options),
  post: (path, body, options) => request(url, 'POST', path, { ...options, body }),
  put: (path, body, options) => request(url, 'PUT', path, { ...options, body }),
  delete: (path, options) => request(url, 'DELETE', path, options),
});

/** Request options that give the callee this much time. */
export const within = (ms) => ({ headers: { 'deadline-remaining-ms': String(ms) } });

/** An answer's status and problem type, as in `409 in-progress`. */
export const problemOf = ({ status, body }) => `${status} ${body.type?.replace('urn:bcps:problem:', '')}`;

/** Writes bytes that no HTTP client would, and resolves to all that comes back before the server closes. */
export function sendRaw(url, text) {
  const { hostname, port } = new URL(url);
  const socket = connect(Number(port), hostname);
  let received = '';
  socket.on('data', (chunk) => (received += chunk)).on('error', () => undefined);
  socket.write(text, 'latin1');
  return new Promise((resolve) => socket.on('close', () => resolve(received)));
}

/** Starts a server on loopback. `stop` also cuts its connections. */
export async function listening(server, port = 0) {
  const sockets = new Set();
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const address = server.address();
  return {
    port: address.port,
    url: `http://127.0.0.1:${address.port}`,
    sockets,
    async stop() {
      const closed = new Promise((resolve) => server.close(resolve));
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}

/** The address of a server that has just stopped. */
export async function deadUrl() {
  const server = await listening(createServer());
  await server.stop();
  return server.url;
}
