import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { Problem } from '@bcps/contracts';

/** A web page can point its own host name at 127.0.0.1. It cannot make the `Host` header an address. */
function isOwnHost(hostHeader: string | undefined, allowedHosts: readonly string[]): boolean {
  const name = (hostHeader ?? 'localhost').replace(/:\d+$/, '').toLowerCase();
  return name === 'localhost' || isIP(name.replace(/^\[|\]$/g, '')) !== 0 || allowedHosts.includes(name);
}

/** The bank has no customer authentication, so without this any page open in a browser could block a card. */
export function refuseWebPages(request: IncomingMessage, allowedHosts: readonly string[]): void {
  const { headers } = request;
  if (headers.host === undefined && request.httpVersion === '1.1') {
    throw new Problem('invalid-request', 'HTTP/1.1 requires a Host header');
  }
  if (!isOwnHost(headers.host, allowedHosts)) {
    throw new Problem(
      'forbidden',
      'Unknown host name. Use localhost or an IP address; a service also takes ALLOWED_HOSTS',
    );
  }
  if (headers.origin !== undefined && headers.origin !== `http://${headers.host ?? ''}`) {
    throw new Problem('forbidden', 'Pages from another origin may not call this server');
  }
}
