// What a card terminal and a customer's app do. k6 and the lab both run this file, so it imports nothing else.
import { sleep, type Reply, type Wire } from './wire.ts';

export interface Manners {
  /** How long the customer waits, in all, in milliseconds. */
  readonly timeout: number;
  /** Counts the first. Every attempt has the same key. */
  readonly attempts: number;
  /** Gives up on an attempt, and repeats it, after this much silence. */
  readonly repeatAfter: number | false;
  readonly reverses: boolean;
}

export interface Outcome {
  /** The `status` of the final answer, or `failed` if there was none in time. */
  readonly status: string;
  /** The reason for a decline, or what the last attempt got: `silence` or an HTTP status. */
  readonly reason?: string | undefined;
  readonly durationMs: number;
  readonly attempts: number;
}

export interface Purchase {
  readonly key: string;
  readonly terminalId: string;
  readonly cardId: string;
  readonly amountCents: number;
}

const PAUSE_MS = 200;
const MAX_REVERSING_MS = 60_000;

const isWorthRepeating = ({ status }: Reply): boolean => [0, 408, 409, 429].includes(status) || status >= 500;

/** Takes the replicas in turn, from a different one for each key. */
function replicaFor(urls: readonly string[], key: string, attempt: number): string {
  return urls[(key.charCodeAt(key.length - 1) + attempt) % urls.length] ?? '';
}

/** Waits and repeats until there is a final answer, or the customer's patience or the attempts run out. */
async function insist(
  wire: Wire,
  manners: Manners,
  urls: readonly string[],
  path: string,
  key: string,
  body?: object,
): Promise<Outcome> {
  const startMs = Date.now();
  const leftMs = (): number => startMs + manners.timeout - Date.now();
  for (let attempts = 1; ; attempts++) {
    const isLast = attempts >= manners.attempts;
    const timeoutMs = Math.max(1, Math.min(leftMs(), isLast ? Infinity : manners.repeatAfter || Infinity));
    const reply = await wire({
      method: 'POST',
      url: replicaFor(urls, key, attempts) + path,
      body,
      // The whole of the time left, even if this attempt gives up sooner.
      headers: { 'Idempotency-Key': key, 'Deadline-Remaining-Ms': String(Math.max(0, Math.floor(leftMs()))) },
      timeoutMs,
      name: path.replace(/card_\w+/, ':id'),
    });
    const durationMs = Date.now() - startMs;
    if (reply.status === 200 || reply.status === 202) {
      const { status = 'done', reason } = JSON.parse(reply.body) as Partial<Outcome>;
      return { status, reason, durationMs, attempts };
    }
    const pauseMs = Math.max(PAUSE_MS, reply.retryAfterMs);
    if (isLast || !isWorthRepeating(reply) || pauseMs >= leftMs()) {
      return {
        status: 'failed',
        reason: reply.status === 0 ? 'silence' : String(reply.status),
        durationMs,
        attempts,
      };
    }
    await sleep(pauseMs);
  }
}

/** Repeats a reversal until the bank acknowledges it. Resolves to whether it did within a minute. */
export async function reverse(
  wire: Wire,
  gateways: readonly string[],
  { terminalId, key }: Pick<Purchase, 'terminalId' | 'key'>,
): Promise<boolean> {
  const giveUpAtMs = Date.now() + MAX_REVERSING_MS;
  for (let attempt = 1; Date.now() < giveUpAtMs; attempt++) {
    const url = `${replicaFor(gateways, key, attempt)}/reversals`;
    const body = { terminalId, idempotencyKey: key };
    const reply = await wire({
      method: 'POST',
      url,
      body,
      timeoutMs: 1_000 * Math.min(attempt, 5),
      name: '/reversals',
    });
    if (reply.status === 202) return true;
    await sleep(Math.max(PAUSE_MS * Math.min(attempt, 5), reply.retryAfterMs));
  }
  return false;
}

/**
 * A purchase, from start to end. `onTold` hears what the customer is told, when she is told it. If that is
 * "failed", the bank may have approved all the same, so the terminal goes on to reverse it. A test has to end,
 * so this one stops after a minute and says `owesReversal`. A real terminal stores that, and never gives up.
 */
export async function pay(
  wire: Wire,
  manners: Manners,
  gateways: readonly string[],
  { key, ...purchase }: Purchase,
  onTold?: (outcome: Outcome) => void,
): Promise<Outcome & { owesReversal: boolean }> {
  const outcome = await insist(wire, manners, gateways, '/payments', key, purchase);
  onTold?.(outcome);
  // A 422 says that the key belongs to another purchase, which a reversal would undo.
  const isInDoubt = outcome.status === 'failed' && outcome.reason !== '422';
  const isReversed = isInDoubt && manners.reverses && (await reverse(wire, gateways, { ...purchase, key }));
  return { ...outcome, owesReversal: isInDoubt && !isReversed };
}

/** Its status is `done` or `failed`. */
export function block(
  wire: Wire,
  manners: Manners,
  tarjetas: readonly string[],
  cardId: string,
): Promise<Outcome> {
  return insist(wire, manners, tarjetas, `/cards/${cardId}/block`, cardId);
}

export function transfer(
  wire: Wire,
  manners: Manners,
  cuentas: readonly string[],
  { key, ...order }: { key: string; fromAccountId: string; toAccountId: string; amountCents: number },
): Promise<Outcome> {
  return insist(wire, manners, cuentas, '/transfers', key, order);
}
