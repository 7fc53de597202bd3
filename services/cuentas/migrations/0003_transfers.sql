--   none → pending | rejected
--   pending → completed | rejected | needs-review
--   needs-review → pending | rejected          by an operator
--
-- The pending rows are the durable queue, and the `needs-review` rows are its dead letter. Both keep their hold.
CREATE TABLE cuentas.transfers (
  id              text COLLATE "C" PRIMARY KEY, -- derived from the source account and the key
  position        bigint GENERATED ALWAYS AS IDENTITY,
  from_account_id text COLLATE "C" NOT NULL,
  to_account_id   text COLLATE "C" NOT NULL CHECK (to_account_id <> from_account_id),
  amount_cents    bigint NOT NULL CHECK (amount_cents > 0),
  status          text NOT NULL CHECK (status IN ('pending', 'completed', 'rejected', 'needs-review')),
  reason          text,
  created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
  running_until   timestamptz,                  -- the deadline of the first request, until that has answered
  next_try_at     timestamptz NOT NULL,
  tries           integer NOT NULL DEFAULT 0
);
CREATE INDEX transfers_due ON cuentas.transfers (next_try_at) WHERE status = 'pending';
CREATE INDEX transfers_unfinished ON cuentas.transfers (position) WHERE status IN ('pending', 'needs-review');

CREATE FUNCTION cuentas.describe(transfer cuentas.transfers) RETURNS json LANGUAGE sql STABLE AS $$
  SELECT json_strip_nulls(json_build_object(
    'id', transfer.id, 'status', transfer.status, 'reason', transfer.reason, 'tries', transfer.tries,
    'fromAccountId', transfer.from_account_id, 'toAccountId', transfer.to_account_id,
    'amountCents', transfer.amount_cents))
$$;

CREATE FUNCTION cuentas.start_transfer(_id text, _from text, _to text, _amount_cents bigint, _deadline timestamptz)
RETURNS json LANGUAGE plpgsql AS $$
DECLARE
  transfer cuentas.transfers;
  is_new   boolean;
  refusal  text;
BEGIN
  -- If this request dies, the reconciler takes over at its deadline.
  INSERT INTO cuentas.transfers (id, from_account_id, to_account_id, amount_cents, status, running_until, next_try_at)
  VALUES (_id, _from, _to, _amount_cents, 'pending', _deadline, _deadline)
  ON CONFLICT (id) DO NOTHING;
  is_new := FOUND;

  IF is_new THEN
    IF cuentas.find_account(_from) IS NULL THEN
      refusal := 'unknown-account';
    ELSIF cuentas.find_account(_to) IS NULL THEN
      refusal := 'unknown-beneficiary';
    ELSIF cuentas.place_hold(_id, _from, _amount_cents, NULL, 'infinity') ->> 'status' <> 'held' THEN
      refusal := 'insufficient-funds';
    END IF;
    UPDATE cuentas.transfers SET status = 'rejected', reason = refusal WHERE id = _id AND refusal IS NOT NULL;
  END IF;

  SELECT * INTO STRICT transfer FROM cuentas.transfers WHERE id = _id;
  RETURN json_build_object('isNew', is_new, 'transfer', cuentas.describe(transfer),
    'isRunning', transfer.status = 'pending' AND coalesce(transfer.running_until > clock_timestamp(), false));
END $$;

-- Every change after the first goes through the row's lock, and a final row is never changed. So however many
-- requests, reconcilers and operators meet here, the money moves at most once.
CREATE FUNCTION cuentas.advance_transfer(_id text, _status text, _reason text, _wait_ms bigint, _is_operator boolean)
RETURNS json LANGUAGE plpgsql AS $$
DECLARE
  transfer cuentas.transfers;
BEGIN
  UPDATE cuentas.transfers
  SET status = _status, reason = _reason, running_until = NULL,
      next_try_at = clock_timestamp() + _wait_ms * interval '1 ms',
      tries = CASE WHEN _is_operator AND _status = 'pending' THEN 0 ELSE tries END
  WHERE id = _id AND (status = 'pending' OR (status = 'needs-review' AND _is_operator))
  RETURNING * INTO transfer;

  IF FOUND AND _status = 'rejected' THEN
    PERFORM cuentas.end_hold(_id, 'released');
  ELSIF FOUND AND _status = 'completed' THEN
    -- In a fixed order, or two transfers in opposite directions would deadlock.
    PERFORM FROM cuentas.accounts WHERE id IN (transfer.from_account_id, transfer.to_account_id)
    ORDER BY id FOR NO KEY UPDATE;
    PERFORM cuentas.end_hold(_id, 'captured');
    PERFORM cuentas.book(_id, transfer.from_account_id, transfer.to_account_id, transfer.amount_cents);
  END IF;
  RETURN (SELECT cuentas.describe(transfers) FROM cuentas.transfers WHERE id = _id);
END $$;
