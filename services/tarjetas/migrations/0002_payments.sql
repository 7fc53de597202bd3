-- One row is a payment's key record, its intent, its decision and its outbox.
--
--   none → started | declined | reversed (a tombstone: the reversal came first)
--   started → approved | declined | reversed
--   approved → reversed
CREATE TABLE tarjetas.payments (
  id              text COLLATE "C" PRIMARY KEY, -- derived from the terminal and the key
  terminal_id     text NOT NULL,
  idempotency_key text NOT NULL,
  card_id         text COLLATE "C",             -- null in a tombstone, as is the amount
  amount_cents    bigint CHECK (amount_cents > 0),
  status          text NOT NULL CHECK (status IN ('started', 'approved', 'declined', 'reversed')),
  reason          text,
  created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
  due_at          timestamptz,                  -- a row still `started` by then belongs to the sweeper
  approved_at     timestamptz,
  hold_expires_at timestamptz,
  release_at      timestamptz,                  -- not null while a release is owed: when to ask Cuentas next
  release_tries   integer NOT NULL DEFAULT 0
);
CREATE INDEX payments_overdue ON tarjetas.payments (due_at) WHERE status = 'started';
CREATE INDEX payments_release_owed ON tarjetas.payments (release_at) WHERE release_at IS NOT NULL;
CREATE INDEX payments_by_age ON tarjetas.payments USING brin (created_at);

CREATE FUNCTION tarjetas.describe(payment tarjetas.payments) RETURNS json LANGUAGE sql STABLE AS $$
  SELECT json_build_object(
    'id', payment.id, 'status', payment.status, 'reason', payment.reason, 'cardId', payment.card_id,
    'amountCents', payment.amount_cents, 'wasApproved', payment.approved_at IS NOT NULL)
$$;

CREATE FUNCTION tarjetas.find_payment(_id text) RETURNS json LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT tarjetas.describe(payments) FROM tarjetas.payments WHERE id = _id);
END $$;

CREATE FUNCTION tarjetas.start_payment(
  _id text, _terminal_id text, _key text, _card_id text, _amount_cents bigint, _deadline timestamptz
) RETURNS json LANGUAGE plpgsql AS $$
DECLARE
  card    tarjetas.cards;
  refusal text;
  payment tarjetas.payments;
BEGIN
  SELECT * INTO card FROM tarjetas.cards WHERE id = _card_id;
  refusal := CASE WHEN NOT FOUND THEN 'unknown-card' WHEN card.is_blocked THEN 'card-blocked' END;

  INSERT INTO tarjetas.payments (id, terminal_id, idempotency_key, card_id, amount_cents, status, reason, due_at)
  VALUES (_id, _terminal_id, _key, _card_id, _amount_cents,
          CASE WHEN refusal IS NULL THEN 'started' ELSE 'declined' END, refusal, _deadline)
  ON CONFLICT (id) DO NOTHING
  RETURNING * INTO payment;
  IF FOUND THEN
    RETURN json_build_object('isNew', true, 'payment', tarjetas.describe(payment), 'accountId', card.account_id);
  END IF;

  -- A statement of its own: only a new snapshot can see the row of a duplicate that has just committed.
  SELECT * INTO STRICT payment FROM tarjetas.payments WHERE id = _id;
  RETURN json_build_object('isNew', false, 'payment', tarjetas.describe(payment));
END $$;

-- Declines for `_refusal` if there is one, and otherwise approves if it still can. Either way it returns the
-- row, which a reversal or the sweeper may have decided first.
CREATE FUNCTION tarjetas.decide_payment(
  _id text, _card_id text, _refusal text, _may_be_held boolean, _hold_expires_at timestamptz
) RETURNS json LANGUAGE plpgsql AS $$
DECLARE
  payment tarjetas.payments;
BEGIN
  SELECT * INTO STRICT payment FROM tarjetas.payments WHERE id = _id FOR NO KEY UPDATE;
  IF payment.status <> 'started' THEN
    RETURN tarjetas.describe(payment);
  END IF;

  IF _refusal IS NULL AND (SELECT is_blocked FROM tarjetas.cards WHERE id = _card_id FOR SHARE) THEN
    _refusal := 'card-blocked';
  END IF;
  -- The clock is read last, because waiting for either lock may have used up the time.
  IF _refusal IS NULL AND clock_timestamp() >= least(payment.due_at, _hold_expires_at) THEN
    _refusal := 'out-of-time';
  END IF;

  IF _refusal IS NULL THEN
    UPDATE tarjetas.payments
    SET status = 'approved', approved_at = clock_timestamp(), hold_expires_at = _hold_expires_at
    WHERE id = _id RETURNING * INTO payment;
  ELSE
    UPDATE tarjetas.payments
    SET status = 'declined', reason = _refusal, release_at = CASE WHEN _may_be_held THEN now() END
    WHERE id = _id RETURNING * INTO payment;
  END IF;
  RETURN tarjetas.describe(payment);
END $$;

-- The insert waits for a payment that has not committed yet, so the update cannot miss it. A declined payment
-- stays as it is: it owes its own release if it needs one.
CREATE FUNCTION tarjetas.reverse_payment(_id text, _terminal_id text, _key text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO tarjetas.payments AS payment (id, terminal_id, idempotency_key, status)
  VALUES (_id, _terminal_id, _key, 'reversed')
  ON CONFLICT (id) DO UPDATE SET status = 'reversed', release_at = now()
  WHERE payment.status IN ('started', 'approved');
END $$;
