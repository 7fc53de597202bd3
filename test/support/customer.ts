import { randomUUID } from 'node:crypto';
import { idFrom } from '../../packages/runtime/src/ids.ts';

/** Someone with an account, a card and a terminal that no other test uses. */
export async function newCustomer(bank, balanceCents = 100_00) {
  const accountId = (await bank.cuentas.post('/accounts', { holder: 'Eva', balanceCents })).body.id;
  const cardId = (await bank.tarjetas.post('/cards', { accountId })).body.id;
  const terminalId = randomUUID();
  const keyed = (key, options) => ({ ...options, headers: { 'idempotency-key': key, ...options?.headers } });

  /** A purchase that has not been sent yet. It can be sent any number of times, always with the same key. */
  function purchase(amountCents = 30_00, key = randomUUID()) {
    const id = idFrom('pay', terminalId, key);
    const fields = { terminalId, cardId, amountCents };
    const statusIn = async (table) =>
      (await bank.sql(`SELECT status FROM ${table} WHERE id = $1`, id))[0]?.status;
    return {
      id,
      key,
      fields,
      send: (options) => bank.gateway.post('/payments', fields, keyed(key, options)),
      /** Past the gateway, whose retry would hide what Tarjetas answered. */
      sendTo: (tarjetas, options) => tarjetas.post('/payments', { ...fields, idempotencyKey: key }, options),
      reverse: () => bank.gateway.post('/reversals', { terminalId, idempotencyKey: key }),
      capture: () => bank.gateway.post(`/payments/${id}/capture`),
      status: async () => (await bank.gateway.get(`/payments/${id}`)).body.status,
      rowStatus: () => statusIn('tarjetas.payments'),
      holdStatus: () => statusIn('cuentas.holds'),
      expire: (after = '0 s') =>
        bank.sql('UPDATE cuentas.holds SET expires_at = now() + $2::interval WHERE id = $1', id, after),
    };
  }

  return {
    accountId,
    cardId,
    terminalId,
    purchase,
    block: (options) => bank.tarjetas.post(`/cards/${cardId}/block`, undefined, options),
    unblock: () => bank.tarjetas.post(`/cards/${cardId}/unblock`),
    transfer(toAccountId, amountCents, { key = randomUUID(), via = bank.cuentas, ...options } = {}) {
      const order = { fromAccountId: accountId, toAccountId, amountCents };
      return via.post('/transfers', order, keyed(key, options));
    },
    async money() {
      const text = 'SELECT balance_cents AS balance, held_cents AS held FROM cuentas.accounts WHERE id = $1';
      return { ...(await bank.sql(text, accountId))[0] };
    },
  };
}
