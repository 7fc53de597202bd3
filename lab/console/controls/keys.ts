import { isGroup } from '../../src/console/differences.ts';
import type { Settings } from '../../src/settings/schema.ts';
import type { Phrase, Words } from '../words.ts';

export { isGroup };

export const valueAt = (settings: object, key: string): unknown =>
  key.split('.').reduce<unknown>((tree, name) => (isGroup(tree) ? tree[name] : undefined), settings);

/** A patch that sets each of these dotted keys. */
export function patchOf(changes: Iterable<readonly [string, unknown]>): object {
  // No prototype, so that a key in a link cannot reach Object's.
  const patch = Object.create(null) as Record<string, unknown>;
  for (const [key, value] of changes) {
    const names = key.split('.');
    const last = names.pop() ?? '';
    let tree = patch;
    for (const name of names)
      tree = tree[name] = Object.assign(Object.create(null), tree[name]) as typeof patch;
    tree[last] = value;
  }
  return patch;
}

const lastOf = (key: string): string => key.slice(key.lastIndexOf('.') + 1);

/** What can be `false`, and takes its default numbers when set to `true`. */
export const canBeOff = (key: string): boolean =>
  key !== 'terminal.timeout' &&
  /^(timeout|retry|budget|breaker|bulkhead|rateLimit|shedding|repeatAfter|capacity)$/.test(lastOf(key));

/** Everything that is switched on, apart from faults. */
export function countDefences({ faults, terminal, ...defences }: Settings): number {
  const switches = Object.entries(defences).flatMap(([key, value]): [string, unknown][] =>
    isGroup(value) ? Object.entries(value) : [[key, value]],
  );
  return switches.filter(([key, value]) => value === true || (canBeOff(key) && value !== false)).length;
}

const isDuration = (key: string): boolean =>
  /(timeout|delay|wait|latency|ttl|after|\.window|\.slow|\.open|minAttempt|minRemaining|\.p\d+)$/i.test(key);

const ordersOf = (names: readonly string[]): string[][] =>
  names.length === 0
    ? [[]]
    : names.flatMap((first) =>
        ordersOf(names.filter((name) => name !== first)).map((rest) => [first, ...rest]),
      );

const CHOICES: Readonly<Record<string, readonly unknown[]>> = {
  strategy: ['exponential', 'incremental', 'regular', 'immediate-once'],
  jitter: ['none', 'full', 'equal', 'decorrelated'],
  mode: ['auto', 'disabled', 'forced-open'],
  order: ordersOf(['retry', 'bulkhead', 'breaker', 'timeout']),
  'screening.fallback': [false, true, 'assume-valid'],
  'validating.fallback': [false, true, 'assume-valid'],
};

export const choicesOf = (key: string): readonly unknown[] | undefined =>
  CHOICES[key] ?? CHOICES[lastOf(key)];

const NAMES: Readonly<Record<string, Phrase>> = {
  traffic: ['Traffic', 'Tráfico'],
  reset: ['Reset', 'Reinicio'],
  preset: ['Preset', 'Perfil'],
  deadline: ['Deadline', 'Plazo'],
  idempotency: ['Idempotency', 'Idempotencia'],
  reversals: ['Reversals', 'Anulaciones'],
  terminal: ['Tills', 'Datáfonos'],
  'terminal.timeout': ['Patience', 'Paciencia'],
  repeatAfter: ['Repeat after silence', 'Repetir tras un silencio'],
  gateway: ['Gateway', 'Pasarela'],
  'tpv-gateway': ['Gateway', 'Pasarela'],
  tarjetas: ['Tarjetas', 'Tarjetas'],
  antifraude: ['Antifraude', 'Antifraude'],
  cuentas: ['Cuentas', 'Cuentas'],
  forwarding: ['Gateway → Tarjetas', 'Pasarela → Tarjetas'],
  screening: ['Tarjetas → Antifraude', 'Tarjetas → Antifraude'],
  holding: ['Tarjetas → Cuentas', 'Tarjetas → Cuentas'],
  validating: ['Cuentas → Antifraude', 'Cuentas → Antifraude'],
  rateLimit: ['Rate limit', 'Límite de ritmo'],
  perSecond: ['A second', 'Por segundo'],
  burst: ['Burst', 'Ráfaga'],
  shedding: ['Shedding', 'Descarte'],
  maxInFlight: ['Most at once', 'Máximo a la vez'],
  minRemaining: ['Least time left', 'Tiempo mínimo'],
  slots: ['Slots', 'Plazas'],
  bulkhead: ['Bulkhead', 'Mamparo'],
  queue: ['Queue', 'Cola'],
  maxWait: ['Longest wait', 'Espera máxima'],
  holdTtl: ['A hold lasts', 'Una retención dura'],
  reconciler: ['Reconciler', 'Conciliador'],
  tries: ['Tries', 'Intentos'],
  firstWait: ['First wait', 'Primera espera'],
  timeout: ['Timeout', 'Timeout'],
  retry: ['Retry', 'Reintento'],
  attempts: ['Attempts', 'Intentos'],
  strategy: ['Backoff', 'Espera'],
  jitter: ['Jitter', 'Jitter'],
  delay: ['First wait', 'Primera espera'],
  maxDelay: ['Longest wait', 'Espera máxima'],
  minAttempt: ['Least time left', 'Tiempo mínimo'],
  budget: ['Retry budget', 'Cupo de reintentos'],
  ratio: ['For each call', 'Por llamada'],
  again: ['Retry what was retried', 'Reintentar lo reintentado'],
  breaker: ['Breaker', 'Disyuntor'],
  mode: ['Mode', 'Modo'],
  window: ['Window', 'Ventana'],
  minCalls: ['Fewest calls', 'Mínimo de llamadas'],
  failureRatio: ['Failure share', 'Tasa de fallos'],
  slow: ['Slow after', 'Lenta desde'],
  open: ['Open for', 'Abierto durante'],
  order: ['Order, outermost first', 'Orden, de fuera adentro'],
  fallback: ['Fallback', 'Alternativa'],
  latency: ['Latency', 'Latencia'],
  errorRate: ['Error share', 'Tasa de errores'],
  failNext: ['Fail the next', 'Fallar las próximas'],
  status: ['HTTP status', 'Estado HTTP'],
  retryAfter: ['Retry-After', 'Retry-After'],
  lostReplyRate: ['Lost answers', 'Respuestas perdidas'],
  resetRate: ['Reset connections', 'Conexiones cortadas'],
  outage: ['Down', 'Caído'],
  capacity: ['Limited capacity', 'Capacidad limitada'],
  workers: ['Workers', 'Trabajadores'],
  databaseLatency: ['Database latency', 'Latencia de la base de datos'],
};

export function nameOf(key: string, { t }: Words): string {
  const phrase = NAMES[key] ?? NAMES[lastOf(key)];
  return phrase ? t(...phrase) : lastOf(key);
}

/** With the place that it belongs to, such as "Tarjetas → Antifraude: Timeout". */
export function fullNameOf(key: string, words: Words): string {
  const names = key.replace(/^faults\./, '').split('.');
  return names.map((_, index) => nameOf(names.slice(0, index + 1).join('.'), words)).join(': ');
}

/** A value as someone would type it. */
export function textOf(key: string, value: unknown): string {
  if (Array.isArray(value)) return value.join(' › ');
  if (typeof value !== 'number' || !isDuration(key) || value === 0) return String(value);
  const [unit, ms] = Object.entries({ d: 86_400_000, h: 3_600_000, s: 1_000 }).find(
    ([, length]) => value % length === 0,
  ) ?? ['ms', 1];
  return `${value / ms} ${unit}`;
}

export function valueInWords(key: string, value: unknown, { t }: Words): string {
  if (value === false) return t('off', 'no');
  return value === true || isGroup(value) ? t('on', 'sí') : textOf(key, value);
}
