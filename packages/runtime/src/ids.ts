import { hash, randomBytes } from 'node:crypto';

/** The same scope and key always give the same id, so every replica and every retry names the same row. */
export function idFrom(prefix: string, scope: string, key: string): string {
  return `${prefix}_${hash('sha256', JSON.stringify([scope, key])).slice(0, 32)}`;
}

export function randomId(prefix: string): string {
  return `${prefix}_${randomBytes(12).toString('hex')}`;
}
