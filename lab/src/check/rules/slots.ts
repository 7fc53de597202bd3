import type { Settings } from '../../settings/schema.ts';
import { isAnswering, type Call } from '../calls.ts';
import { error, figure, time, warning, type Finding } from '../finding.ts';
import { worstCaseMs } from '../worst-case.ts';

function leavesNothing(key: string, taken: string, slots: number): Finding {
  return error('bulkhead-leaves-nothing', key, 'bulkhead', {
    en: [
      `${taken} ≥ ${slots} (tarjetas.slots): payments can take every slot, and leave none for a card block.`,
      `Keep it below ${slots}. A call that waits in a queue still holds its slot.`,
    ],
    es: [
      `${taken} ≥ ${slots} (tarjetas.slots): los pagos pueden ocupar todas las plazas, sin dejar ninguna para bloquear una tarjeta.`,
      `Déjalo por debajo de ${slots}. Una llamada que espera en cola sigue ocupando su plaza.`,
    ],
  });
}

/** When the dependency hangs. Slots in use are the rate times how long each is held (Little's law). */
function* aboutHanging({ tarjetas, deadline }: Settings, call: Call, rate: number): Generator<Finding> {
  const { name, callee, bulkhead, timeout, retry, budget } = call;
  const { slots } = tarjetas;
  const isConfined = tarjetas.bulkhead && tarjetas.bulkhead.slots < slots;
  if (bulkhead && bulkhead.slots >= slots) {
    yield leavesNothing(`${name}.bulkhead.slots`, String(bulkhead.slots), slots);
  } else if (bulkhead && !isConfined && bulkhead.slots + bulkhead.queue >= slots) {
    yield leavesNothing(`${name}.bulkhead.queue`, `${bulkhead.slots} + ${bulkhead.queue}`, slots);
  }
  if (isConfined || (bulkhead && bulkhead.slots + bulkhead.queue < slots)) return;

  const heldMs = Math.min(worstCaseMs(timeout, retry), deadline ? budget.ms : Infinity);
  const needed = (rate * heldMs) / 1_000;
  // An endless wait has its own finding.
  if (needed <= slots || needed === Infinity) return;
  const sum = `${figure(rate)}/s × ${time(heldMs)} = ${figure(needed)} > ${slots} (tarjetas.slots)`;
  const fitting = time((1_000 * slots) / rate);
  yield error('slots-run-out', `${name}.bulkhead`, 'bulkhead', {
    en: [
      `${sum}: when ${callee} hangs, payments fill every slot.`,
      `Add a bulkhead of fewer than ${slots} slots, queue included, or hold a slot for less than ${fitting}.`,
    ],
    es: [
      `${sum}: si ${callee} se cuelga, los pagos llenan todas las plazas.`,
      `Añade un mamparo de menos de ${slots} plazas, cola incluida, o retén cada plaza menos de ${fitting}.`,
    ],
  });
}

/** When it is well. The median is below the mean, so this errs on the side of silence. */
function* aboutEveryday({ tarjetas }: Settings, call: Call, rate: number): Generator<Finding> {
  const { name, callee, bulkhead, p50Ms } = call;
  const [narrowest] = [
    { key: 'tarjetas.slots', slots: tarjetas.slots },
    { key: 'tarjetas.bulkhead.slots', slots: tarjetas.bulkhead ? tarjetas.bulkhead.slots : Infinity },
    { key: `${name}.bulkhead.slots`, slots: bulkhead ? bulkhead.slots : Infinity },
  ].sort((a, b) => a.slots - b.slots);
  const needed = (rate * p50Ms) / 1_000;
  if (!narrowest || needed <= narrowest.slots || !isAnswering(call)) return;
  const sum = `${figure(rate)}/s × ${time(p50Ms)} = ${figure(needed)} > ${narrowest.slots}`;
  yield error('too-few-slots', narrowest.key, 'bulkhead', {
    en: [
      `${sum}: even at ${callee}'s median, payments arrive faster than they leave.`,
      `Allow well over ${Math.ceil(needed)} slots, or add replicas.`,
    ],
    es: [
      `${sum}: incluso con la mediana de ${callee}, los pagos llegan más deprisa de lo que salen.`,
      `Permite bastantes más de ${Math.ceil(needed)} plazas, o añade réplicas.`,
    ],
  });
}

export function* aboutSlots(settings: Settings, calls: readonly Call[], rate: number): Generator<Finding> {
  const { slots, bulkhead } = settings.tarjetas;
  if (bulkhead && bulkhead.slots >= slots)
    yield leavesNothing('tarjetas.bulkhead.slots', String(bulkhead.slots), slots);
  for (const call of calls.filter(({ holdsSlot }) => holdsSlot)) {
    yield* aboutHanging(settings, call, rate);
    yield* aboutEveryday(settings, call, rate);
  }
}

export function* aboutAdmission({ gateway, tarjetas }: Settings): Generator<Finding> {
  if (!gateway.rateLimit) {
    yield warning('no-rate-limit', 'gateway.rateLimit', 'overload', {
      en: [
        `One terminal that floods can take 100% of the ${tarjetas.slots} slots, and every shop pays for it.`,
        'Limit each terminal to a rate that no honest till reaches.',
      ],
      es: [
        `Un solo datáfono desbocado puede ocupar el 100% de las ${tarjetas.slots} plazas, y lo pagan todos los comercios.`,
        'Limita cada datáfono a un ritmo que ninguna caja normal alcance.',
      ],
    });
  }
  if (!gateway.shedding) {
    yield warning('no-shedding', 'gateway.shedding', 'overload', {
      en: [
        `The gateway admits any number of payments for ${tarjetas.slots} slots, even those with no time left.`,
        'Switch shedding on: a refusal at the door is the cheapest there is.',
      ],
      es: [
        `La pasarela admite cualquier número de pagos para ${tarjetas.slots} plazas, incluso los que ya no tienen tiempo.`,
        'Activa el descarte de carga: rechazar en la puerta es lo más barato.',
      ],
    });
  }
}
