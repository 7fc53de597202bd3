import type { Antifraude } from './antifraude-client.ts';
import type { Cards } from './card-store.ts';
import type { Cuentas } from './cuentas-client.ts';
import type { Payments } from './payment-store.ts';

/** What Tarjetas's use cases work with. */
export interface Parts {
  readonly payments: Payments;
  readonly cards: Cards;
  readonly antifraude: Antifraude;
  readonly cuentas: Cuentas;
}
