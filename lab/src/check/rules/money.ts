import type { Settings } from '../../settings/schema.ts';
import type { Call } from '../calls.ts';
import { error, figure, time, warning, type Finding } from '../finding.ts';

const HOUR_MS = 3_600_000;

function aboutIdempotency({ terminal }: Settings, calls: readonly Call[]): Finding {
  // Screening and validating change nothing, so repeating them cannot hold money twice.
  const repeats = [
    { key: 'terminal.attempts', attempts: terminal.attempts },
    ...calls
      .filter(({ name }) => name === 'forwarding' || name === 'holding')
      .map(({ name, retry }) => ({ key: `${name}.retry`, attempts: retry ? retry.attempts : 1 })),
  ].find(({ attempts }) => attempts > 1);
  const en = 'Set `idempotency: true`, so that a repeat gets the first answer.';
  const es = 'Pon `idempotency: true`, para que una repetición reciba la primera respuesta.';
  if (!repeats) {
    return warning('no-idempotency', 'idempotency', 'double-charge', {
      en: ['Nothing here retries, but any 2 copies of one request make 2 holds.', en],
      es: ['Aquí nada reintenta, pero 2 copias de una misma petición crean 2 retenciones.', es],
    });
  }
  const sum = `${repeats.attempts} (${repeats.key}) × 60 € = ${repeats.attempts * 60} €`;
  return error('retry-without-idempotency', 'idempotency', 'double-charge', {
    en: [`When answers are lost, every attempt is a new payment: ${sum} held for one purchase of 60 €.`, en],
    es: [
      `Si se pierden respuestas, cada intento es un pago nuevo: ${sum} retenidos por una compra de 60 €.`,
      es,
    ],
  });
}

export function* aboutMoney(settings: Settings, calls: readonly Call[]): Generator<Finding> {
  if (!settings.deadline) {
    const patience = time(settings.terminal.timeout);
    yield error('no-deadline', 'deadline', 'orphaned-hold', {
      en: [
        `The terminal leaves after ${patience} and no service knows, so a late payment still holds the money.`,
        'Set `deadline: true`, so that the time left travels with the request.',
      ],
      es: [
        `El datáfono se va tras ${patience} y ningún servicio lo sabe, así que un pago tardío retiene el dinero igualmente.`,
        'Pon `deadline: true`, para que el tiempo restante viaje con la petición.',
      ],
    });
  }

  if (!settings.reversals) {
    const { holdTtl } = settings.cuentas;
    const ttl = holdTtl < HOUR_MS ? time(holdTtl) : `${figure(holdTtl / HOUR_MS)} h`;
    yield error('no-reversals', 'reversals', 'lost-answer', {
      en: [
        `Each approval that is lost on its way back holds the customer's money for ${ttl} (cuentas.holdTtl).`,
        'Set `reversals: true`: only the terminal knows that it never heard the answer.',
      ],
      es: [
        `Cada aprobación que se pierde de vuelta retiene el dinero del cliente ${ttl} (cuentas.holdTtl).`,
        'Pon `reversals: true`: solo el datáfono sabe que no recibió la respuesta.',
      ],
    });
  }

  if (!settings.idempotency) yield aboutIdempotency(settings, calls);

  for (const { name, callee } of calls.filter(({ fallback }) => fallback === 'assume-valid')) {
    yield error('fallback-reports-success', `${name}.fallback`, 'honest-fallback', {
      en: [
        `While ${callee} is down, 100% of requests pass unchecked, the deny-listed ones included.`,
        'Set `fallback: true`: a payment is then declined, and a transfer is left pending.',
      ],
      es: [
        `Mientras ${callee} está caído, el 100% de las peticiones pasa sin comprobar, incluidas las de la lista negra.`,
        'Pon `fallback: true`: así un pago se deniega y una transferencia queda pendiente.',
      ],
    });
  }
}
