import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { BlockList, isIP } from 'node:net';
import { UsageError } from '../usage-error.ts';

/** The addresses of each host. Connections go to these alone, so a name cannot change its meaning later. */
export type Admitted = ReadonlyMap<string, readonly LookupAddress[]>;
export type Resolve = (host: string) => Promise<LookupAddress[]>;

const unbracketed = (host: string): string => host.replace(/^\[(.*)\]$/, '$1');
export const hostOf = (url: string): string => unbracketed(new URL(url).hostname);

function isLoopback({ address, family }: LookupAddress): boolean {
  const loopback = new BlockList();
  loopback.addSubnet('127.0.0.0', 8);
  loopback.addAddress('::1', 'ipv6');
  return loopback.check(address, family === 6 ? 'ipv6' : 'ipv4');
}

/** Resolves every host once, before anything is sent, and refuses them all if one is not allowed. */
export async function admit(
  urls: readonly string[],
  allowedHosts: readonly string[],
  resolve: Resolve = (host) => lookup(host, { all: true }),
): Promise<Admitted> {
  const allowed = allowedHosts.map((host) => unbracketed(host.toLowerCase()));
  const admitted = new Map<string, LookupAddress[]>();
  for (const host of new Set(urls.map(hostOf))) {
    const family = isIP(host);
    const addresses = family ? [{ address: host, family }] : await resolve(host).catch(() => []);
    if (addresses.length === 0) throw new UsageError(`Cannot find the host ${host}. Nothing was sent.`);
    const outside = addresses.find((address) => !isLoopback(address));
    if (outside && !allowed.includes(host)) {
      throw new UsageError(
        `${family ? host : `${host} (${outside.address})`} is not loopback, so nothing was sent. ` +
          `The probe's requests have real effects: if this is a test system of yours, pass --allow-host ${host}`,
      );
    }
    admitted.set(host, addresses);
  }
  return admitted;
}
