import type { Settings } from '../../settings/schema.ts';
import type { Call, Retry } from '../calls.ts';
import { error, figure, percent, time, warning, type Finding } from '../finding.ts';
import { longestWaitsMs, worstCaseMs } from '../worst-case.ts';

function* aboutFit({ deadline }: Settings, call: Call, retry: Retry): Generator<Finding> {
  const { name, timeout, budget } = call;
  const totalMs = worstCaseMs(timeout, retry);
  if (timeout === false || totalMs <= budget.ms) return;
  // The gateway's timeout may stand for the whole budget. The deadline then lets it retry only a quick failure.
  if (name === 'forwarding' && deadline && timeout + retry.minAttempt > budget.ms) return;

  const waitsMs = longestWaitsMs(retry);
  const attempts = `${retry.attempts} × ${time(timeout)} + ${time(waitsMs)}`;
  const total = `${time(totalMs)} > ${time(budget.ms)} (${budget.key})`;
  const fittingMs = Math.floor((budget.ms - waitsMs) / retry.attempts / 10) * 10;
  yield error('attempts-exceed-budget', `${name}.retry.attempts`, 'transient-errors', {
    en: [
      `${attempts} of waits = ${total}: the last attempt cannot have its time.`,
      `Make fewer attempts, or shorten ${fittingMs > 0 ? `the timeout to ${time(fittingMs)}` : 'the waits'}.`,
    ],
    es: [
      `${attempts} de esperas = ${total}: el último intento no cabe.`,
      `Haz menos intentos, o acorta ${fittingMs > 0 ? `el timeout a ${time(fittingMs)}` : 'las esperas'}.`,
    ],
  });
}

export function* aboutRetry(settings: Settings, call: Call): Generator<Finding> {
  const { name, callee, retry, faults } = call;
  if (!retry) {
    const failing = 1 - (1 - faults.errorRate) * (1 - faults.resetRate);
    // A transfer is retried later by the reconciler, and a dependency that always fails is down.
    if (name === 'validating' || failing === 0 || failing === 1) return;
    const [once, thrice] = [percent(failing), percent(failing ** 3)];
    yield warning('no-retry', `${name}.retry`, 'transient-errors', {
      en: [
        `${once} of calls to ${callee} fail, and each loses a payment. Three attempts would lose ${thrice}.`,
        'Retry passing failures, with jitter and a budget.',
      ],
      es: [
        `Falla el ${once} de las llamadas a ${callee}, y cada una pierde un pago. Con tres intentos se perdería el ${thrice}.`,
        'Reintenta los fallos pasajeros, con jitter y con un cupo de reintentos.',
      ],
    });
    return;
  }

  yield* aboutFit(settings, call, retry);

  if (retry.jitter === 'none' || longestWaitsMs(retry) === 0) {
    const key = `${name}.retry.${retry.jitter === 'none' ? 'jitter' : 'delay'}`;
    const wait = time(longestWaitsMs({ ...retry, attempts: 2 }));
    yield error('retry-without-jitter', key, 'thundering-herd', {
      en: [
        `Every caller waits exactly ${wait}, so 100 that fail together come back together.`,
        'Use `jitter: full`, with a delay for it to spread.',
      ],
      es: [
        `Todos esperan exactamente ${wait}, así que 100 que fallan a la vez vuelven a la vez.`,
        'Usa `jitter: full`, con una espera que repartir.',
      ],
    });
  }

  if (!retry.budget || retry.budget.ratio >= 1) {
    const load = figure(Math.min(retry.attempts, retry.budget ? 1 + retry.budget.ratio : Infinity));
    yield error('retry-without-budget', `${name}.retry.budget`, 'retry-storm', {
      en: [
        `When ${callee} fails, ${retry.attempts} attempts send it ${load}× the load, just when it can take least.`,
        'Give the retries a budget: `budget: { ratio: 0.2 }` caps the load near 1.2×.',
      ],
      es: [
        `Cuando ${callee} falla, ${retry.attempts} intentos le envían ${load}× la carga, justo cuando menos aguanta.`,
        'Pon un cupo de reintentos: con un `ratio` de un quinto, la carga se queda cerca de 1.2×.',
      ],
    });
  }
}

export function* aboutRetryLayers(settings: Settings, calls: readonly Call[]): Generator<Finding> {
  const { terminal, idempotency } = settings;
  const outer = calls.find(({ name }) => name === 'forwarding')?.retry;
  const inner = calls.filter(({ holdsSlot }) => holdsSlot);
  const attemptsOf = ({ retry }: Call): number => (retry ? retry.attempts : 1);
  const [deepest] = inner.sort((a, b) => attemptsOf(b) - attemptsOf(a));
  if (!deepest) return;

  // With a key, a terminal's repeat is a replay, and reaches no dependency.
  const layers = [
    { key: 'terminal.attempts', attempts: idempotency ? 1 : terminal.attempts },
    { key: 'forwarding.retry', attempts: outer ? outer.attempts : 1 },
    { key: `${deepest.name}.retry`, attempts: attemptsOf(deepest) },
  ].filter(({ attempts }) => attempts > 1);
  const [outermost] = layers;
  if (!outermost || layers.length < 2) return;

  const product = layers.reduce((total, { attempts }) => total * attempts, 1);
  const sum = `${layers.map(({ key, attempts }) => `${attempts} (${key})`).join(' × ')} = ${product}×`;
  if (!idempotency || (outer && outer.again)) {
    yield error('retries-multiply', outer ? 'forwarding.retry' : outermost.key, 'retry-storm', {
      en: [
        `${sum} the load on ${deepest.callee} when it fails.`,
        'Retry at one layer, next to the failure. Above it, keep `again: false` and idempotency on.',
      ],
      es: [
        `${sum} la carga sobre ${deepest.callee} cuando falla.`,
        'Reintenta en una sola capa, junto al fallo. Por encima, deja `again: false` y la idempotencia activa.',
      ],
    });
  } else if (outermost.attempts > 2) {
    yield warning('retries-at-two-layers', outermost.key, 'retry-storm', {
      en: [
        `${sum} the load on ${deepest.callee}, were it not for \`again: false\` and the idempotency key.`,
        'Leave the gateway at most 2 attempts: enough to get past a replica that has just stopped.',
      ],
      es: [
        `${sum} la carga sobre ${deepest.callee}, de no ser por \`again: false\` y la clave de idempotencia.`,
        'Deja a la pasarela 2 intentos como mucho: bastan para sortear una réplica recién parada.',
      ],
    });
  }
}
