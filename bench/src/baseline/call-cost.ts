// Prints, as JSON, the microseconds that one successful call costs through each stack, round by round.
import { Deadline } from '@bcps/deadline';
import { breaker, bulkhead, enforce, retry, timeout } from '@bcps/defences';
import * as cockatiel from 'cockatiel';
import { alternate, timeMs } from '../figures.ts';

const CALLS = 50_000;
const work = (): Promise<number> => Promise.resolve(1);

const ours = enforce(
  { name: 'bench', isIdempotent: true, defences: [retry(), bulkhead(), breaker(), timeout({ ms: 1_000 })] },
  work,
);

function theirs(abortOnReturn: boolean): () => Promise<number> {
  const { handleAll, ExponentialBackoff, SamplingBreaker, TimeoutStrategy } = cockatiel;
  const policy = cockatiel.wrap(
    cockatiel.retry(handleAll, { maxAttempts: 2, backoff: new ExponentialBackoff() }),
    cockatiel.bulkhead(20),
    cockatiel.circuitBreaker(handleAll, {
      halfOpenAfter: 5_000,
      breaker: new SamplingBreaker({ threshold: 0.5, duration: 10_000 }),
    }),
    cockatiel.timeout(1_000, { strategy: TimeoutStrategy.Aggressive, abortOnReturn }),
  );
  return () => policy.execute(work);
}

const microsecondsOf = (call: () => Promise<unknown>) => async (): Promise<number> => {
  const tookMs = await timeMs(async () => {
    for (let count = 0; count < CALLS; count++) await call();
  });
  return (tookMs * 1_000) / CALLS;
};

const contenders = {
  ours: microsecondsOf(() => ours(Deadline.after(5_000), undefined)),
  cockatiel: microsecondsOf(theirs(true)),
  tuned: microsecondsOf(theirs(false)),
};
await alternate(1, contenders);
console.log(JSON.stringify(await alternate(5, contenders)));
ours.close();
