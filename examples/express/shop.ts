// What the two versions of the shop have in common.
import type { AddressInfo } from 'node:net';
import type { Express } from 'express';
import { z } from 'zod';

export const Purchase = z.object({ item: z.string().max(100), amountCents: z.int().positive() });
export type Purchase = z.infer<typeof Purchase>;

export interface Order {
  readonly id: string;
  readonly purchase: Purchase;
  status: 'unsettled' | 'charging' | 'paid' | 'declined';
}

export const CHARGES_URL = `${process.env.PAYMENTS_URL ?? 'http://127.0.0.1:3001'}/charges`;

export function serve(app: Express): void {
  const server = app.listen(Number(process.env.PORT ?? 3000), '127.0.0.1', (error) => {
    if (error) throw error;
    console.log(`The shop is at http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  });
}
