import type { IncomingMessage } from 'node:http';
import { Problem } from '@bcps/contracts';
import type { Bank, Urls } from '../bank/bank.ts';
import { isOnLoopback } from './loopback.ts';

export function bankNamed(banks: readonly Bank[], name: string): Bank {
  const bank = banks.find((each) => each.name === name);
  if (!bank)
    throw new Problem(
      'not-found',
      `There is no bank ${name}. There are: ${banks.map((each) => each.name).join(', ')}`,
    );
  return bank;
}

/** The addresses of a bank's services that will work for whoever made this request. */
export const urlsFor = ({ address }: Bank, request: IncomingMessage): Urls =>
  (isOnLoopback(request) ? address.publishedUrls : undefined) ?? address.urls;
