import type { Deadline } from '@bcps/deadline';
import { reasonOf, Unavailable } from '@bcps/defences';
import type { Dispatcher } from 'undici';

export interface Reply {
  readonly status: number;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly text: string;
}

const MAX_REPLY_BYTES = 1024 * 1024;

/** Our own class, so that nothing further up has to know undici's errors or trust `instanceof Error`. */
function failureOf(error: Error): Unavailable {
  if (error instanceof Unavailable) return error;
  const reason = reasonOf(error);
  return new Unavailable(reason === 'unexpected' ? 'bad-reply' : reason, {
    message: error.message,
    cause: error,
  });
}

/**
 * One request and its whole reply, within the deadline. The body is always read, since an unread one blocks
 * its connection. Ending early closes the socket, which is how the other side learns that we have left.
 */
export function exchange(
  deadline: Deadline,
  pool: Dispatcher,
  request: Dispatcher.DispatchOptions,
): Promise<Reply> {
  let sending: Dispatcher.DispatchController | undefined;
  let abandoned: Error | undefined;

  const send = (): Promise<Reply> =>
    new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      let bytes = 0;
      let status = 0;
      let headers: Reply['headers'] = {};
      // `dispatch` rather than `request`: it needs no stream and no AbortController for each call.
      pool.dispatch(request, {
        onRequestStart(controller) {
          sending = controller;
          if (abandoned) controller.abort(abandoned);
        },
        onResponseStart(_controller, statusCode, responseHeaders) {
          status = statusCode;
          headers = responseHeaders;
        },
        onResponseData(controller, chunk) {
          chunks.push(chunk);
          bytes += chunk.length;
          if (bytes > MAX_REPLY_BYTES)
            controller.abort(new Unavailable('bad-reply', { message: 'Reply too large' }));
        },
        onResponseEnd: () => resolve({ status, headers, text: Buffer.concat(chunks).toString() }),
        onResponseError: (_controller, error) => reject(failureOf(error)),
      });
    });

  return deadline.race(send, (error) => {
    abandoned = error;
    sending?.abort(error);
  });
}
