--   none → held | refused | released (a tombstone: the release came first)
--   held → captured | released | expired
--
-- Everything locks a hold before its account, so two steps cannot deadlock.
CREATE TABLE cuentas.holds (
  id           text COLLATE "C" PRIMARY KEY, -- the payment's or the transfer's
  position     bigint GENERATED ALWAYS AS IDENTITY,
  account_id   text COLLATE "C",             -- null in a tombstone, as is the amount
  amount_cents bigint CHECK (amount_cents > 0),
  status       text NOT NULL CHECK (status IN ('held', 'refused', 'captured', 'released', 'expired')),
  created_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
  expires_at   timestamptz                   -- null for a transfer
);
CREATE INDEX holds_by_expiry ON cuentas.holds (expires_at) WHERE status = 'held';
CREATE INDEX holds_by_account ON cuentas.holds (account_id, position) WHERE status = 'held';
CREATE INDEX holds_by_age ON cuentas.holds (created_at) WHERE status IN ('refused', 'released', 'expired');

-- A hold is expired from the instant that its time is up, whether or not the job has got to it.
CREATE FUNCTION cuentas.describe(hold cuentas.holds) RETURNS json LANGUAGE sql AS $$
  SELECT json_build_object(
    'id', hold.id, 'accountId', hold.account_id, 'amountCents', hold.amount_cents, 'expiresAt', hold.expires_at,
    'status', CASE WHEN hold.status = 'held' AND hold.expires_at <= clock_timestamp() THEN 'expired'
                   ELSE hold.status END)
$$;

CREATE FUNCTION cuentas.find_hold(_id text) RETURNS json LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT cuentas.describe(holds) FROM cuentas.holds WHERE id = _id);
END $$;

-- Ends a hold if it is still held, and frees its money.
CREATE FUNCTION cuentas.end_hold(_id text, _status text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  hold cuentas.holds;
BEGIN
  UPDATE cuentas.holds SET status = _status WHERE id = _id AND status = 'held' RETURNING * INTO hold;
  IF FOUND THEN
    UPDATE cuentas.accounts SET held_cents = held_cents - hold.amount_cents WHERE id = hold.account_id;
  END IF;
END $$;

CREATE FUNCTION cuentas.place_hold(
  _id text, _account_id text, _amount_cents bigint, _ttl_ms bigint, _deadline timestamptz
) RETURNS json LANGUAGE plpgsql AS $$
DECLARE
  hold cuentas.holds;
BEGIN
  -- The id is claimed first. Moving the balance first would reserve the money again for every duplicate.
  INSERT INTO cuentas.holds (id, account_id, amount_cents, status, expires_at)
  VALUES (_id, _account_id, _amount_cents, 'held', clock_timestamp() + _ttl_ms * interval '1 ms')
  ON CONFLICT (id) DO NOTHING
  RETURNING * INTO hold;
  IF NOT FOUND THEN
    RETURN cuentas.find_hold(_id);
  END IF;

  UPDATE cuentas.accounts SET held_cents = held_cents + _amount_cents
  WHERE id = _account_id AND balance_cents - held_cents >= _amount_cents;
  IF NOT FOUND THEN
    -- A refusal is a row too. Otherwise a late duplicate could be held after the payment was declined.
    UPDATE cuentas.holds SET status = 'refused' WHERE id = _id;
  ELSIF clock_timestamp() > _deadline THEN
    -- Only now, after any wait for the account's lock. In the WHERE clause it would be tested before.
    PERFORM cuentas.end_hold(_id, 'released');
  ELSE
    RETURN cuentas.describe(hold);
  END IF;
  RETURN cuentas.find_hold(_id);
END $$;

CREATE FUNCTION cuentas.release_hold(_id text) RETURNS json LANGUAGE plpgsql AS $$
BEGIN
  -- The insert comes first because it waits for a hold that has not committed yet. An update would miss it.
  INSERT INTO cuentas.holds (id, status) VALUES (_id, 'released') ON CONFLICT (id) DO NOTHING;
  PERFORM cuentas.end_hold(_id, 'released');
  RETURN cuentas.find_hold(_id);
END $$;

CREATE FUNCTION cuentas.capture_hold(_id text) RETURNS json LANGUAGE plpgsql AS $$
DECLARE
  hold    cuentas.holds;
  is_live boolean;
BEGIN
  SELECT * INTO hold FROM cuentas.holds WHERE id = _id FOR NO KEY UPDATE;
  PERFORM FROM cuentas.accounts WHERE id = hold.account_id FOR NO KEY UPDATE;
  -- Expiry is checked with both locks held, so it does not depend on the expiry job or on how long they took.
  is_live := coalesce(hold.status = 'held' AND hold.expires_at > clock_timestamp(), false);

  PERFORM cuentas.end_hold(_id, CASE WHEN is_live THEN 'captured' ELSE 'expired' END);
  IF is_live THEN
    PERFORM cuentas.book(_id, hold.account_id, 'bank:merchants', hold.amount_cents);
  END IF;
  RETURN json_build_object('isTaken', is_live, 'hold', cuentas.find_hold(_id));
END $$;
