import { cuentasApi, tarjetasApi } from '@bcps/contracts';
import { Deadline } from '@bcps/deadline';
import { Peer } from '@bcps/runtime';
import type { Urls } from './bank.ts';

export interface Customer {
  readonly accountId: string;
  readonly cardId: string;
}

/** Opens an account with a card for each holder, through the bank's own API. */
export async function enrol(
  urls: Urls,
  holders: readonly string[],
  balanceCents: number,
): Promise<Customer[]> {
  const cuentas = new Peer('cuentas', urls.cuentas);
  const tarjetas = new Peer('tarjetas', urls.tarjetas);
  const deadline = Deadline.after(30_000);
  try {
    return await Promise.all(
      holders.map(async (holder) => {
        const { id: accountId } = await cuentas.operation(cuentasApi.openAccount)(deadline, {
          holder,
          balanceCents,
        });
        const { id: cardId } = await tarjetas.operation(tarjetasApi.issueCard)(deadline, { accountId });
        return { accountId, cardId };
      }),
    );
  } finally {
    await Promise.all([cuentas.close(), tarjetas.close()]);
  }
}
