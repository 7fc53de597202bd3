import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { listening, request } from './http.ts';

/**
 * Stands between two services. A rule takes the requests that match its pattern, such as `/^PUT \/holds/`, and
 * may `forward` them any number of times, `answer` them, or do what it likes with the `response`.
 */
export async function startHttpProxy(targetUrl) {
  const calls = [];
  let rules = [];

  async function relay(incoming, response) {
    const { method, url, headers } = incoming;
    const body = (await text(incoming)) || undefined;
    const hangUp = new AbortController();
    const call = {
      line: `${method} ${url}`,
      headers,
      body,
      response,
      arrivedMs: performance.now(),
      closed: new Promise((resolve) => response.on('close', resolve)),
      forward: (options) => request(targetUrl, method, url, { body, headers, ...options }),
      answer({ status, headers = {}, body }) {
        const { connection, 'content-length': length, ...kept } = headers;
        response.writeHead(status, kept).end(typeof body === 'string' ? body : JSON.stringify(body));
      },
    };
    calls.push(call);
    const rule = rules.find(({ pattern, left }) => left > 0 && pattern.test(call.line));
    if (rule) {
      rule.left--;
      return rule.handle(call);
    }
    response.on('close', () => response.writableFinished || hangUp.abort());
    call.answer(await call.forward({ signal: hangUp.signal }));
  }

  const server = await listening(
    createServer({ keepAliveTimeout: 60_000 }, (incoming, response) => {
      relay(incoming, response).catch(() => response.destroy());
    }),
  );
  return {
    ...server,
    on: (pattern, handle, left = Infinity) => void rules.push({ pattern, handle, left }),
    calls: (pattern) => calls.filter(({ line }) => pattern.test(line)),
    reset() {
      rules = [];
      calls.length = 0;
    },
  };
}

/** The work is done, and then the connection is cut. */
export async function loseAnswer({ forward, response }) {
  await forward();
  response.destroy();
}
