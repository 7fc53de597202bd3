import type { Settings } from '../../settings/schema.ts';
import { isAnswering, type Call } from '../calls.ts';
import { error, time, type Finding } from '../finding.ts';

export function* aboutTimeout({ deadline }: Settings, call: Call): Generator<Finding> {
  const { name, callee, timeout, budget, p99Ms } = call;
  const key = `${name}.timeout`;
  const limit = time(budget.ms);

  if (timeout === false) {
    yield error('no-timeout', key, 'cascade', {
      en: [
        deadline
          ? `With no timeout, a call to a hung ${callee} waits out the whole deadline of ${limit}.`
          : `With no timeout and no deadline, a call to a hung ${callee} waits for ever. Its caller leaves after ${limit}.`,
        `Set a timeout above ${callee}'s healthy p99 and below ${limit}.`,
      ],
      es: [
        deadline
          ? `Sin timeout, si ${callee} se cuelga la llamada agota todo el plazo de ${limit}.`
          : `Sin timeout ni plazo, si ${callee} se cuelga la llamada espera para siempre. Quien llama se va tras ${limit}.`,
        `Pon un timeout mayor que el p99 normal de ${callee} y menor que ${limit}.`,
      ],
    });
    return;
  }

  if (timeout >= budget.ms) {
    const sum = `${time(timeout)} ≥ ${limit} (${budget.key})`;
    const en = `Timeouts must shrink inward: put this one below ${limit}.`;
    const es = `Los timeouts deben menguar hacia dentro: baja este de ${limit}.`;
    const over = time(timeout - budget.ms);
    yield deadline
      ? error('timeout-never-fires', key, 'cascade', {
          en: [`${sum}: the deadline always ends the call first, so this timeout frees nothing.`, en],
          es: [`${sum}: el plazo siempre corta antes la llamada, así que este timeout no libera nada.`, es],
        })
      : error('timeout-outlasts-caller', key, 'orphaned-hold', {
          en: [`${sum}: the work can go on for ${over} after its caller has left, and still succeed.`, en],
          es: [
            `${sum}: el trabajo puede seguir ${over} después de irse quien llama, y aun así completarse.`,
            es,
          ],
        });
  }

  if (timeout < p99Ms && isAnswering(call)) {
    const sum = `${time(timeout)} < ${time(p99Ms)}`;
    yield error('timeout-below-p99', key, 'short-timeout', {
      en: [
        `${sum}, ${callee}'s p99: more than 1 good call in 100 is cut off.`,
        `Raise it to at least ${time(p99Ms)}, or make ${callee} faster. \`bcps tune\` measures the window.`,
      ],
      es: [
        `${sum}, el p99 de ${callee}: se corta más de 1 llamada buena de cada 100.`,
        `Súbelo al menos a ${time(p99Ms)}, o acelera ${callee}. \`bcps tune\` mide el margen seguro.`,
      ],
    });
  }
}
