import { setTimeout as sleep } from 'node:timers/promises';

export { sleep };

/** Repeats the assertions until they pass. The limit is generous, because it only decides when to give up. */
export async function eventually(check, limitMs = 15_000) {
  const giveUpAt = performance.now() + limitMs;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (performance.now() > giveUpAt) throw error;
      await sleep(20);
    }
  }
}

/** A place where work stops until the test opens it. `reached` resolves when the first work gets there. */
export function gate() {
  let open, arrive;
  const opened = new Promise((resolve) => (open = resolve));
  const reached = new Promise((resolve) => (arrive = resolve));
  const pass = (value) => {
    arrive(value);
    return opened;
  };
  return { reached, open, pass };
}

/** Calls `make` so many times at once. */
export const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));
