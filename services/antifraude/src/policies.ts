import { CALLER_PATIENCE_MS } from '@bcps/contracts';
import { budget, shedding, type Policy } from '@bcps/defences';

const patience = budget({ ms: CALLER_PATIENCE_MS });

/** Each caller's bulkhead bounds what it sends. Shedding bounds the sum, however many replicas call. */
export const judging: Policy = { name: 'judging', defences: [patience, shedding({ maxInFlight: 2_000 })] };

export const editing: Policy = { name: 'editing', defences: [patience] };
