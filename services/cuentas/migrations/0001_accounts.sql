CREATE TABLE cuentas.accounts (
  id            text COLLATE "C" PRIMARY KEY,
  holder        text NOT NULL,
  balance_cents bigint NOT NULL,
  -- A running total under the row's lock. Summing the holds instead lets two payments see the same free money.
  held_cents    bigint NOT NULL DEFAULT 0,
  CONSTRAINT no_overdraft CHECK (held_cents BETWEEN 0 AND balance_cents)
) WITH (fillfactor = 70); -- Room on each page, so that an update need not touch the index.

-- Double entry: every movement is two entries that add up to zero. `bank:deposits` and `bank:merchants` are the
-- other side of deposits and captures. They have no row in `accounts`, which every capture would queue on.
CREATE TABLE cuentas.journal (
  movement_id  text COLLATE "C",
  ledger       text COLLATE "C",
  amount_cents bigint NOT NULL,
  booked_at    timestamptz NOT NULL DEFAULT clock_timestamp(),
  PRIMARY KEY (movement_id, ledger) -- so nothing can be booked twice
);

-- The only way in which a balance changes.
CREATE FUNCTION cuentas.book(_movement_id text, _from text, _to text, _amount_cents bigint)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO cuentas.journal (movement_id, ledger, amount_cents)
  VALUES (_movement_id, _from, -_amount_cents), (_movement_id, _to, _amount_cents);
  UPDATE cuentas.accounts SET balance_cents = balance_cents - _amount_cents WHERE id = _from;
  UPDATE cuentas.accounts SET balance_cents = balance_cents + _amount_cents WHERE id = _to;
END $$;

CREATE FUNCTION cuentas.find_account(_id text) RETURNS json LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT json_build_object('id', id, 'holder', holder, 'balanceCents', balance_cents,
                                   'heldCents', held_cents, 'availableCents', balance_cents - held_cents)
          FROM cuentas.accounts WHERE id = _id);
END $$;

CREATE FUNCTION cuentas.open_account(_id text, _holder text, _balance_cents bigint)
RETURNS json LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO cuentas.accounts (id, holder, balance_cents) VALUES (_id, _holder, 0);
  PERFORM cuentas.book('opening:' || _id, 'bank:deposits', _id, _balance_cents);
  RETURN cuentas.find_account(_id);
END $$;

SELECT cuentas.open_account('acc_ana', 'Ana', 100000),
       cuentas.open_account('acc_luis', 'Luis', 100000),
       cuentas.open_account('acc_mule', 'A money mule', 0);
