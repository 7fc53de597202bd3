import type { VNode } from 'preact';
import type { BankFrame } from '../../src/console/messages.ts';
import type { Settings } from '../../src/settings/schema.ts';
import { useWords } from '../lab.ts';

/** With more slots than this, one box stands for several. */
const MAX_BOXES = 300;
const MAX_QUEUE_BOXES = 56;

/** The most slots that payments can hold. One that queues at the bulkhead on Antifraude keeps its slot. */
function compartmentOf({ tarjetas, screening }: Settings, replicas: number): number {
  const atAntifraude = screening.bulkhead ? screening.bulkhead.slots + screening.bulkhead.queue : Infinity;
  return (
    replicas * Math.min(tarjetas.slots, tarjetas.bulkhead ? tarjetas.bulkhead.slots : Infinity, atAntifraude)
  );
}

export function Slots({ frame, settings }: { frame: BankFrame; settings: Settings }): VNode {
  const { t, figure } = useWords();
  const { size, working, abandoned, queued } = frame.slots;
  const compartment = Math.min(size, compartmentOf(settings, frame.replicas.tarjetas));
  const perBox = Math.max(1, Math.ceil(size / MAX_BOXES));
  const boxes = Array.from({ length: Math.ceil(size / perBox) }, (_, index) => {
    const slot = index * perBox;
    if (slot < abandoned + working) return slot < abandoned ? 'abandoned' : 'working';
    return slot < compartment ? 'free' : 'kept';
  });
  const rows = Math.max(1, Math.round(Math.sqrt(boxes.length / 1.75)));
  const kept = Math.max(0, size - Math.max(compartment, working + abandoned));
  const legend = [
    ['free', Math.max(0, size - working - abandoned - kept), t('free', 'libres')],
    ['working', working, t('working', 'en uso')],
    ['abandoned', abandoned, t('caller left', 'sin cliente')],
    ...(compartment < size ? [['kept', kept, t('kept for blocks', 'para bloqueos')] as const] : []),
  ] as const;
  return (
    <div class="slots">
      <div class={rows > 6 ? 'boxes many' : 'boxes'} style={{ '--rows': rows }} aria-hidden="true">
        {boxes.map((state, index) => (
          <i key={index} class={`slot ${state}`} />
        ))}
      </div>
      <ul class="legend">
        {legend.map(([state, count, label]) => (
          <li key={state} data-state={state}>
            <i class={`slot ${state}`} aria-hidden="true" />
            <b>{figure(count)}</b> {label}
          </li>
        ))}
      </ul>
      <p class={queued > 0 ? 'queue waiting' : 'queue'}>
        <span>
          <b>{figure(queued)}</b> {t('in the queue', 'en la cola')}
        </span>
        <span class="waiters" aria-hidden="true">
          {Array.from({ length: Math.min(queued, MAX_QUEUE_BOXES) }, (_, index) => (
            <i key={index} />
          ))}
        </span>
      </p>
    </div>
  );
}
