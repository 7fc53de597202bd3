import type { Deadline } from '@bcps/deadline';
import type { Job, Toolkit } from '@bcps/runtime';
import type { Cuentas } from './cuentas-client.ts';
import * as policies from './policies.ts';

const SWEEP_EVERY_MS = 500;
const ROWS_PER_ROUND = 500;
const RELEASES_PER_ROUND = 100;
const PRUNE_EVERY_MS = 60 * 60 * 1_000;

/** Nobody knows how far an overdue payment got, so it always owes a release. */
const DECLINE_OVERDUE = `
  UPDATE tarjetas.payments SET status = 'declined', reason = 'out-of-time', release_at = now()
  WHERE id = ANY (ARRAY(
    SELECT id FROM tarjetas.payments WHERE status = 'started' AND due_at < now()
    ORDER BY due_at LIMIT ${ROWS_PER_ROUND} FOR NO KEY UPDATE SKIP LOCKED))
  RETURNING id`;

/** Taking a release also books its next try, so it is still owed if this replica dies. It is never given up. */
const TAKE_RELEASES = `
  UPDATE tarjetas.payments
  SET release_tries = release_tries + 1, release_at = now() + least(release_tries + 1, 5) * interval '1 s'
  WHERE id = ANY (ARRAY(
    SELECT id FROM tarjetas.payments WHERE release_at <= now()
    ORDER BY release_at LIMIT ${RELEASES_PER_ROUND} FOR NO KEY UPDATE SKIP LOCKED))
  RETURNING id`;

const MARK_RELEASED = 'UPDATE tarjetas.payments SET release_at = NULL WHERE id = ANY ($1)';

/** A key is kept for 30 days after its hold has expired, and for as long as a release is owed. */
const PRUNE = `
  DELETE FROM tarjetas.payments WHERE id = ANY (ARRAY(
    SELECT id FROM tarjetas.payments
    WHERE created_at < now() - interval '30 days' AND status <> 'started' AND release_at IS NULL
      AND (hold_expires_at IS NULL OR hold_expires_at < now() - interval '30 days')
    LIMIT ${ROWS_PER_ROUND} FOR UPDATE SKIP LOCKED))
  RETURNING id`;

/**
 * Finishes what requests left undone. Every replica runs it: `SKIP LOCKED` shares out the rows, so there is no
 * leader to elect or to lose. Returns the job that makes releases, which is the only place that does.
 */
export function startSweeper({ database, enforce, every }: Toolkit, cuentas: Cuentas): Job {
  const declineOverdue = database().query<[]>('decline overdue', DECLINE_OVERDUE);
  const takeReleases = database().query<[], { id: string }>('take releases', TAKE_RELEASES);
  const markReleased = database().query<[string[]]>('mark released', MARK_RELEASED);
  const prune = database().query<[]>('prune payments', PRUNE);

  const releaseOwed = enforce(policies.sweeping, async (deadline: Deadline): Promise<boolean> => {
    const owed = await takeReleases(deadline, []);
    const results = await Promise.allSettled(owed.map((payment) => cuentas.releaseHold(deadline, payment)));
    const answered = results.flatMap((result) => (result.status === 'fulfilled' ? [result.value.id] : []));
    if (answered.length > 0) await markReleased(deadline, [answered]);

    const failure = results.find((result) => result.status === 'rejected');
    if (failure && answered.length === 0) throw failure.reason;
    return owed.length === RELEASES_PER_ROUND;
  });
  const releases = every('release', SWEEP_EVERY_MS, (deadline) => releaseOwed(deadline, undefined));

  // A job apart, so that a Cuentas that does not answer cannot keep a terminal from its final answer.
  every('decline overdue', SWEEP_EVERY_MS, async (deadline) => {
    const { length } = await declineOverdue(deadline, []);
    if (length > 0) releases.nudge();
    return length === ROWS_PER_ROUND;
  });
  every('prune', PRUNE_EVERY_MS, async (deadline) => (await prune(deadline, [])).length === ROWS_PER_ROUND);
  return releases;
}
