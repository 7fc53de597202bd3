import { setTimeout as sleep } from 'node:timers/promises';
import { problemUri } from '@bcps/contracts';
import type { Wire } from '../../../k6/lib/wire.ts';
import { draw } from '../chance.ts';
import type { Background } from './background.ts';
import type { Tally } from './tally.ts';

const MISHAPS = ['lostRequests', 'lostAnswers', 'delayedRequests', 'delayedAnswers', 'duplicates'] as const;

/** Well past the timeouts between services, so that a request can arrive after its caller has undone it. */
const MAX_DELAY_MS = 1_500;

interface Answer {
  readonly status: number;
  readonly body: string;
}

/** Carries one request and its answer, or resolves to nothing if either is lost. `send` may be called twice. */
export type Network = <Reply extends Answer>(send: () => Promise<Reply>) => Promise<Reply | undefined>;

export interface NetworkSpec {
  readonly name: string;
  readonly seed: number;
  /** The share of requests that meet a mishap. */
  readonly mishapRate: number;
  readonly tally: Tally;
  readonly background: Background;
}

export function badNetwork({ name, seed, mishapRate, tally, background }: NetworkSpec): Network {
  let carried = 0;
  return async (send) => {
    const deliver: typeof send = async () => {
      const reply = await send();
      if (reply.status === 500 && reply.body.includes(problemUri('internal-error'))) tally.internalErrors++;
      return reply;
    };
    const nth = carried++;
    const mishap = MISHAPS[Math.floor((draw(seed, name, nth) / mishapRate) * MISHAPS.length)];
    if (!mishap) return deliver();

    tally[mishap]++;
    const share = draw(seed, name, nth, 'delay');
    switch (mishap) {
      case 'lostRequests':
        return undefined;
      case 'lostAnswers':
        return deliver().then(() => undefined);
      case 'delayedRequests':
        return sleep(share * MAX_DELAY_MS).then(deliver);
      case 'delayedAnswers':
        return deliver().then((reply) => sleep(share * MAX_DELAY_MS, reply));
      case 'duplicates':
        // Most copies race the original, and a few come long after it.
        background.add(sleep(share ** 6 * MAX_DELAY_MS).then(deliver));
        return deliver();
    }
  };
}

/** A terminal's wire over such a network. What is late still arrives, though the terminal has stopped listening. */
export function wireOver(network: Network, wire: Wire, background: Background): Wire {
  return (request) =>
    new Promise((resolve, reject) => {
      const silence = setTimeout(resolve, request.timeoutMs, { status: 0, body: '', retryAfterMs: 0 });
      const hear = (reply: Awaited<ReturnType<Wire>> | undefined): void => {
        if (!reply) return;
        clearTimeout(silence);
        resolve(reply);
      };
      background.add(network(() => wire(request)).then(hear, reject));
    });
}
