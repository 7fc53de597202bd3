import { isAnswering, type Call } from '../calls.ts';
import { error, figure, percent, time, warning, type Finding } from '../finding.ts';

/** A dependency that fails this share of its calls is having a bad day, and is still far better than none. */
const TOLERABLE_FAILURES = 0.05;
const MAX_FALSE_ALARMS = 0.002;

/** The chance that at least `failures` of `calls` fail, each on its own. */
function chanceOfAtLeast(failures: number, calls: number): number {
  let exactly = (1 - TOLERABLE_FAILURES) ** calls;
  let fewer = 0;
  for (let count = 0; count < failures; count++) {
    fewer += exactly;
    exactly *= ((calls - count) / (count + 1)) * (TOLERABLE_FAILURES / (1 - TOLERABLE_FAILURES));
  }
  return 1 - fewer;
}

export function* aboutBreaker(call: Call, rate: number): Generator<Finding> {
  const { name, callee, breaker, retry, order, timeout, p50Ms } = call;
  const key = `${name}.breaker`;

  if (!breaker || breaker.mode === 'disabled') {
    // Without a timeout there is a worse finding already, and a breaker would have no failures to count.
    if (timeout === false) return;
    yield warning('no-breaker', key, 'circuit-breaker', {
      en: [
        `While ${callee} hangs, every call waits out its ${time(timeout)} to learn what the one before it learnt.`,
        'Switch the breaker on, so that failures are instant until it is back.',
      ],
      es: [
        `Mientras ${callee} está colgado, cada llamada espera ${time(timeout)} para descubrir lo mismo que la anterior.`,
        'Activa el disyuntor, para que los fallos sean inmediatos hasta que vuelva.',
      ],
    });
    return;
  }

  if (breaker.mode === 'forced-open') {
    yield warning('breaker-forced-open', `${key}.mode`, 'circuit-breaker', {
      en: [
        `100% of calls to ${callee} are refused, however well it is.`,
        'Go back to `mode: auto` after the incident.',
      ],
      es: [
        `Se rechaza el 100% de las llamadas a ${callee}, esté como esté.`,
        'Vuelve a `mode: auto` tras el incidente.',
      ],
    });
    return;
  }

  const { minCalls, failureRatio, window, slow } = breaker;
  const failures = Math.max(1, Math.ceil(minCalls * failureRatio));
  const falseAlarms = chanceOfAtLeast(failures, minCalls);
  if (falseAlarms > MAX_FALSE_ALARMS) {
    const [tolerable, chance] = [percent(TOLERABLE_FAILURES), percent(falseAlarms)];
    yield error(
      'breaker-too-few-calls',
      `${key}.${minCalls < 10 ? 'minCalls' : 'failureRatio'}`,
      'circuit-breaker',
      {
        en: [
          `It opens when ${failures} of ${minCalls} calls fail. If only ${tolerable} fail, chance does that in ${chance} of such runs.`,
          'Decide on at least 10 calls, half of them failed.',
        ],
        es: [
          `Se abre con ${failures} de ${minCalls} llamadas fallidas. Si solo falla el ${tolerable}, el azar lo logra en el ${chance} de esas rachas.`,
          'Decide con al menos 10 llamadas, la mitad fallidas.',
        ],
      },
    );
  }

  const seen = (rate * window) / 1_000;
  // The rate is that of payments, and says nothing of transfers.
  if (seen < minCalls && name !== 'validating') {
    const sum = `${figure(rate)}/s × ${time(window)} = ${figure(seen)} < ${minCalls} (minCalls)`;
    const needed = time(Math.ceil(minCalls / rate) * 1_000);
    yield warning('breaker-never-decides', `${key}.window`, 'circuit-breaker', {
      en: [
        `${sum}: the window seldom holds enough calls to open it.`,
        `Widen the window to at least ${needed}.`,
      ],
      es: [
        `${sum}: la ventana casi nunca reúne llamadas para abrirlo.`,
        `Amplía la ventana al menos a ${needed}.`,
      ],
    });
  }

  if (slow < p50Ms && isAnswering(call)) {
    const sum = `${time(slow)} < ${time(p50Ms)}`;
    yield error('breaker-slow-below-median', `${key}.slow`, 'circuit-breaker', {
      en: [`${sum}, ${callee}'s median: most good answers count as failures.`, 'Raise it to the timeout.'],
      es: [
        `${sum}, la mediana de ${callee}: casi toda respuesta buena cuenta como fallo.`,
        'Súbelo hasta el timeout.',
      ],
    });
  }

  if (retry && order.indexOf('breaker') < order.indexOf('retry')) {
    const sum = `${minCalls} × ${retry.attempts} = ${minCalls * retry.attempts}`;
    yield warning('retry-inside-breaker', `${name}.order`, 'policy-order', {
      en: [
        `The breaker sees a call's attempts as one, so up to ${sum} reach ${callee} before it can open.`,
        'List `retry` before `breaker`: every attempt then counts, and an open breaker ends the retries.',
      ],
      es: [
        `El disyuntor cuenta como uno los intentos de cada llamada: llegan hasta ${sum} a ${callee} antes de que se abra.`,
        'Pon `retry` antes que `breaker`: así cuenta cada intento, y al abrirse se acaban los reintentos.',
      ],
    });
  }
}
