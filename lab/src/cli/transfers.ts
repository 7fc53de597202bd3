import type { Page, Transfer } from '@bcps/contracts';
import type { Urls } from '../bank/bank.ts';
import { formatEuros } from '../formats.ts';
import { LabClient } from '../lab-client.ts';
import { askBank, type ControlOptions } from './control.ts';
import { plain, print, printJson, table } from './output.ts';

async function atCuentas(
  options: ControlOptions,
  work: (cuentas: LabClient) => Promise<Transfer[]>,
): Promise<number> {
  const { urls } = await askBank<{ urls: Urls }>(options, 'GET', '');
  const cuentas = new LabClient(urls.cuentas[0] ?? '');
  const transfers = await work(cuentas).finally(() => cuentas.close());
  const rows = transfers.map(({ id, status, tries, fromAccountId, toAccountId, amountCents }) =>
    [id, status, String(tries), fromAccountId, toAccountId, formatEuros(amountCents)].map(plain),
  );
  if (options.json) printJson({ transfers });
  else
    print(
      rows.length > 0
        ? table([['Transfer', 'Status', 'Tries', 'From', 'To', 'Amount'], ...rows])
        : 'No transfer is waiting.',
    );
  return 0;
}

export function listTransfers(options: ControlOptions & { status?: string }): Promise<number> {
  return atCuentas(options, async (cuentas) => {
    const transfers: Transfer[] = [];
    const query = new URLSearchParams({ limit: '500', ...(options.status && { status: options.status }) });
    for (;;) {
      const { items, next } = await cuentas.ask<Page<Transfer>>('GET', `/transfers?${query.toString()}`);
      transfers.push(...items);
      if (next === null) return transfers;
      query.set('after', next);
    }
  });
}

export function reviewTransfer(
  action: 'retry' | 'reject',
  id: string,
  options: ControlOptions,
): Promise<number> {
  return atCuentas(options, async (cuentas) => [
    await cuentas.ask<Transfer>('POST', `/transfers/${encodeURIComponent(id)}/${action}`),
  ]);
}
