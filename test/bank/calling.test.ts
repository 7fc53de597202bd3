import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterEach, describe, expect, test } from '@jest/globals';
import { antifraudeApi } from '../../packages/contracts/src/index.ts';
import { Cancellation, Deadline } from '../../packages/deadline/src/index.ts';
import { BAGGAGE, Peer } from '../../packages/runtime/src/index.ts';
import { deadUrl, listening } from '../support/http.ts';
import { eventually, times } from '../support/waiting.ts';

const opened = [];
afterEach(() => Promise.all(opened.splice(0).map((close) => close())));

const clear = (response) => response.end('{"status":"clear"}');
const neverAnswer = () => undefined;

/** A stand-in for Antifraude that keeps the requests it has had. */
async function standIn(answer = clear, port = 0) {
  const requests = [];
  const server = await listening(
    createServer((request, response) => {
      requests.push(request.resume());
      answer(response, request);
    }),
    port,
  );
  opened.push(server.stop);
  return { ...server, requests };
}

function screenAt(...urls) {
  const peer = new Peer('antifraude', urls);
  opened.push(() => peer.close());
  const screen = peer.operation(antifraudeApi.screen);
  return (deadline = Deadline.after(20_000)) => screen(deadline, { terminalId: 't', amountCents: 1 });
}

describe('traps in undici and Node', () => {
  test('headersTimeout fires late, so the deadline ends a call, and closes its socket', async () => {
    const silent = await standIn(neverAnswer);
    const leaving = new Cancellation();
    const screen = screenAt(silent.url);
    await expect(screen(Deadline.after(50))).rejects.toMatchObject({ name: 'DeadlineExceeded' });

    const call = screen(Deadline.endless.cancelledBy(leaving).carrying(BAGGAGE, 'second'));
    await eventually(() => expect(silent.requests.at(-1)?.headers.baggage).toBe('second'));
    const closed = once(silent.requests.at(-1).socket, 'close');
    leaving.cancel();
    await expect(call).rejects.toMatchObject({ reason: 'cancelled' });
    await closed;
  });

  test("no request queues behind `connections`, where it would ignore its abort and take another's context", async () => {
    const silent = await standIn(neverAnswer);
    const screen = screenAt(silent.url);
    const leaving = new Cancellation();
    const calls = times(150, (index) =>
      screen(Deadline.endless.cancelledBy(leaving).carrying(BAGGAGE, `n=${index}`)).catch(
        ({ reason }) => reason,
      ),
    );
    await eventually(() =>
      expect(new Set(silent.requests.map(({ headers }) => headers.baggage)).size).toBe(150),
    );
    leaving.cancel();
    expect(new Set(await calls)).toEqual(new Set(['cancelled']));
  });

  test('an unread body would block its connection, so even a large error is read and the socket reused', async () => {
    const wordy = await standIn((response) => response.writeHead(500).end('x'.repeat(200_000)));
    const screen = screenAt(wordy.url);
    for (let count = 0; count < 6; count++) {
      await expect(screen()).rejects.toMatchObject({ reason: 'server-error' });
    }
    // undici frees a connection just after the answer, so back-to-back calls take turns on two.
    expect(new Set(wordy.requests.map(({ socket }) => socket)).size).toBeLessThanOrEqual(2);
  });

  test('a reply with no end is cut off before it fills the memory', async () => {
    const endless = await standIn((response) => response.write('x'.repeat(2 * 1024 * 1024)));
    await expect(screenAt(endless.url)()).rejects.toMatchObject({ reason: 'bad-reply' });
  });

  test('a real ECONNRESET, which is not instanceof Error in jest, is still classified', async () => {
    const rude = await standIn((response) => response.socket.resetAndDestroy());
    await expect(screenAt(rude.url)()).rejects.toMatchObject({
      name: 'Unavailable',
      reason: 'connection-lost',
    });
  });
});

test.each([
  [429, { 'retry-after': '2' }, {}, { reason: 'throttled', retryAfterMs: 2_000 }],
  [503, { 'retry-after': 'Thu, 01 Jan 1970 00:00:00 GMT' }, {}, { reason: 'server-error', retryAfterMs: 0 }],
  [503, { 'retry-after': 'soon' }, { wasRetried: true }, { wasRetried: true, retryAfterMs: undefined }],
  [503, {}, { reason: 'overloaded' }, { reason: 'overloaded' }],
  [504, {}, { reason: 'deadline' }, { reason: 'deadline' }],
  [504, {}, {}, { reason: 'server-error' }],
  [404, {}, {}, { reason: 'rejected' }],
])('%i with %j and %j is read as %j', async (status, headers, extras, failure) => {
  const problem = JSON.stringify({ type: 'about:blank', title: '', status, isTransient: true, ...extras });
  const peer = await standIn((response) => response.writeHead(status, headers).end(problem));
  await expect(screenAt(peer.url)()).rejects.toMatchObject(failure);
});

describe('replicas', () => {
  test('share the load', async () => {
    const replicas = await times(2, () => standIn());
    const screen = screenAt(...replicas.map(({ url }) => url));
    for (let count = 0; count < 10; count++) await screen();
    expect(replicas.map(({ requests }) => requests.length)).toEqual([5, 5]);
  });

  test('a dead one fails no call', async () => {
    const screen = screenAt(await deadUrl(), (await standIn()).url);
    for (const verdict of await times(10, () => screen())) expect(verdict).toEqual({ status: 'clear' });
  });

  test('one that has just come back is used when the other is dead, as in a rolling restart', async () => {
    const urls = [await deadUrl(), await deadUrl()];
    const screen = screenAt(...urls);
    await expect(screen()).rejects.toThrow('ECONNREFUSED');
    await standIn((response) => setTimeout(clear, 50, response), Number(new URL(urls[0]).port));
    for (const verdict of await times(10, () => screen())) expect(verdict).toEqual({ status: 'clear' });
  });

  test('one that has stopped answering is given no more', async () => {
    const [stuck, well] = [await standIn(neverAnswer), await standIn()];
    const screen = screenAt(stuck.url, well.url);
    await Promise.any([screen(), screen()]);
    for (let count = 0; count < 10; count++) await screen();
    expect(well.requests).toHaveLength(11);
  });

  test('one that has let a call time out is not given its retry, though it now looks idle', async () => {
    const [frozen, well] = [await standIn(neverAnswer), await standIn()];
    const screen = screenAt(well.url, frozen.url);
    await expect(screen(Deadline.after(1_000))).rejects.toMatchObject({ reason: 'expired' });
    await Promise.allSettled([1, 2].map(() => screen(Deadline.after(5_000))));
    expect([frozen.requests.length, well.requests.length]).toEqual([1, 2]);
  });

  test('with none alive, the call is known not to have run', async () => {
    await expect(screenAt(await deadUrl(), await deadUrl())()).rejects.toMatchObject({
      reason: 'unreachable',
    });
  });
});
