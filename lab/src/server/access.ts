import type { IncomingMessage } from 'node:http';
import { Problem } from '@bcps/contracts';
import { isOwnHost } from '@bcps/runtime';

/** The lab can break a bank, so no page but its own may use it, whatever name that page has given this address. */
export function refuseStrangers({ headers }: IncomingMessage, allowedHosts: readonly string[]): void {
  if (!isOwnHost(headers.host, allowedHosts))
    throw new Problem('forbidden', 'The lab does not answer to this host name');
  if (headers.origin !== undefined && headers.origin !== `http://${headers.host ?? ''}`) {
    throw new Problem('forbidden', 'Pages from another origin may not use the lab');
  }
}

export const isOnLoopback = ({ headers }: IncomingMessage): boolean =>
  /^(localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/i.test(headers.host ?? '');
