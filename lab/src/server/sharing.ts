import { hash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { networkInterfaces } from 'node:os';
import { Problem } from '@bcps/contracts';
import { isOnLoopback } from './loopback.ts';

/** What lets another machine in: one token to change things, and one to watch. */
export interface Sharing {
  readonly controlToken: string;
  readonly viewToken: string;
}

/** `owner` is this machine itself, or anyone who can reach a lab that is not shared. */
export type Role = 'owner' | 'controller' | 'viewer';

const newToken = (): string => randomBytes(16).toString('base64url');

export const newSharing = (): Sharing => ({ controlToken: newToken(), viewToken: newToken() });

const isSame = (given: string, token: string): boolean =>
  timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', token, 'buffer'));

/** A tunnel or a proxy on this machine connects from loopback too, and only its headers give it away. */
function isFromThisMachine(request: IncomingMessage): boolean {
  const { socket, headers } = request;
  const isRelayed = 'forwarded' in headers || 'x-forwarded-for' in headers;
  return /^(127\.|::1$|::ffff:127\.)/.test(socket.remoteAddress ?? '') && isOnLoopback(request) && !isRelayed;
}

/** A browser cannot put a header on a WebSocket, so there the token is given apart. */
export function roleOf(
  request: IncomingMessage,
  sharing: Sharing | undefined,
  token = /^Bearer (.+)$/i.exec(request.headers.authorization ?? '')?.[1],
): Role {
  if (!sharing) return 'owner';
  if (token && isSame(token, sharing.viewToken)) return 'viewer';
  if (isFromThisMachine(request)) return 'owner';
  if (token && isSame(token, sharing.controlToken)) return 'controller';
  throw new Problem('forbidden', 'This lab is shared by link. Open the link that `bcps up --share` printed');
}

/** The token is in the fragment, which a browser sends to no server and puts in no `Referer`. */
export function linksOf(
  { controlToken, viewToken }: Sharing,
  port: number,
): { control: string; view: string }[] {
  const addresses = Object.values(networkInterfaces())
    .flatMap((each) => each ?? [])
    .filter(({ family, internal }) => family === 'IPv4' && !internal)
    .map(({ address }) => address);
  return (addresses.length > 0 ? addresses : ['127.0.0.1']).map((address) => ({
    control: `http://${address}:${port}/#token=${controlToken}`,
    view: `http://${address}:${port}/#token=${viewToken}`,
  }));
}
