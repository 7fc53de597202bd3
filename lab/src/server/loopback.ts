import type { IncomingMessage } from 'node:http';

export const isOnLoopback = ({ headers }: IncomingMessage): boolean =>
  /^(localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/i.test(headers.host ?? '');
