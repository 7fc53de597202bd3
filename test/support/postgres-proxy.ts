import { connect, createServer } from 'node:net';
import { listening } from './http.ts';

/** Stands between the services and Postgres, and can go away, come back, or lose the answer to a statement. */
export async function startPostgresProxy(databaseUrl) {
  const target = new URL(databaseUrl);
  let doomed;

  function relay(client) {
    const postgres = connect(Number(target.port || 5432), target.hostname).setNoDelay();
    let isDoomed = false;
    client.setNoDelay().on('data', (chunk) => {
      if (doomed && chunk.includes(doomed)) [isDoomed, doomed] = [true, undefined];
      postgres.write(chunk);
    });
    postgres.on('data', (chunk) => {
      if (!isDoomed) client.write(chunk);
      // ReadyForQuery comes last, once the statement has committed.
      else if (chunk.includes('Z\0\0\0\x05I')) client.destroy();
    });
    client.on('error', () => undefined).on('close', () => postgres.end());
    postgres.on('error', () => undefined).on('close', () => client.destroy());
  }

  let server = await listening(createServer(relay));
  const { port } = server;
  return {
    url: Object.assign(new URL(databaseUrl), { hostname: '127.0.0.1', port }).href,
    loseAnswerTo: (statement) => void (doomed = statement),
    stop: () => server.stop(),
    async start() {
      server = await listening(createServer(relay), port);
    },
  };
}
