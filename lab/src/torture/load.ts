import { setTimeout as sleep } from 'node:timers/promises';
import type { Customer } from '../bank/customers.ts';
import { draw } from '../chance.ts';
import type { Background } from './background.ts';
import { runErrand } from './errands.ts';
import type { Till } from './till.ts';

/** In an outage every payment fails at once. Without a limit, their reversals would pile up for as long as it lasts. */
const MAX_BACKGROUND = 500;

export interface Load {
  readonly seed: number;
  readonly terminals: number;
  readonly till: Till;
  readonly customers: readonly Customer[];
  readonly background: Background;
  readonly isOver: () => boolean;
}

/**
 * Each terminal serves one customer after another, so the load is whatever the machine can carry. Each prefers
 * one replica, so that a paused gateway holds up only half of them.
 */
export async function applyLoad({
  seed,
  terminals,
  till,
  customers,
  background,
  isOver,
}: Load): Promise<void> {
  let visits = 0;
  async function serve(terminal: number): Promise<void> {
    while (!isOver()) {
      if (background.size > MAX_BACKGROUND) {
        await sleep(50);
        continue;
      }
      const nth = visits++;
      const chance = (name: string): number => draw(seed, 'visit', nth, name);
      const index = Math.floor(chance('customer') * customers.length);
      const [customer, payee] = [customers[index], customers[(index + 1) % customers.length]];
      if (!customer || !payee) throw new Error('The bank has no customers');
      const place = { terminalId: `till-${terminal}`, replica: terminal % 2, label: `visit-${nth}` };
      await runErrand({ ...place, till, background, customer, payee, chance });
    }
  }
  await Promise.all(Array.from({ length: terminals }, (_, terminal) => serve(terminal)));
}
