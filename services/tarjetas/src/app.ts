import type { Service } from '@bcps/runtime';
import { antifraudeClient } from './antifraude-client.ts';
import { cardStore } from './card-store.ts';
import { cuentasClient } from './cuentas-client.ts';
import { paymentStore } from './payment-store.ts';
import { routesOf } from './routes.ts';
import { startSweeper } from './sweeper.ts';

export const tarjetas: Service = {
  name: 'tarjetas',
  migrations: new URL('../migrations', import.meta.url),
  build(toolkit) {
    const antifraude = antifraudeClient(toolkit);
    const cuentas = cuentasClient(toolkit);
    const releases = startSweeper(toolkit, cuentas);
    const payments = paymentStore(toolkit.database(), () => releases.nudge());
    const cards = cardStore(toolkit.database());
    return routesOf({ payments, cards, antifraude, cuentas }, toolkit.enforce);
  },
};
