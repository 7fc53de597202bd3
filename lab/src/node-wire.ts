import { Deadline } from '@bcps/deadline';
import { Agent, request } from 'undici';
import { retryAfterMsOf, type Wire } from '../../k6/lib/wire.ts';

/** The terminals' HTTP under Node. Closing it ends the requests under way as silence. */
export function openWire(): { wire: Wire; close: () => Promise<void> } {
  const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });
  const wire: Wire = ({ method, url, body, headers, timeoutMs }) =>
    Deadline.after(timeoutMs)
      .run(async (signal) => {
        const reply = await request(url, {
          method,
          headers: { 'content-type': 'application/json', ...headers },
          body: body === undefined ? null : JSON.stringify(body),
          dispatcher,
          signal,
        });
        const retryAfterMs = retryAfterMsOf(reply.headers['retry-after']);
        return { status: reply.statusCode, body: await reply.body.text(), retryAfterMs };
      })
      .catch(() => ({ status: 0, body: '', retryAfterMs: 0 }));
  return { wire, close: () => dispatcher.destroy() };
}
