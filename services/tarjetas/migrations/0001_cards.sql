CREATE TABLE tarjetas.cards (
  id         text COLLATE "C" PRIMARY KEY,
  account_id text COLLATE "C" NOT NULL,
  is_blocked boolean NOT NULL DEFAULT false
);

-- The update waits for every approval that has already read the card FOR SHARE. So once it has committed,
-- no payment with this card can still become approved.
CREATE FUNCTION tarjetas.set_blocked(_id text, _is_blocked boolean) RETURNS json LANGUAGE sql AS $$
  UPDATE tarjetas.cards SET is_blocked = _is_blocked WHERE id = _id
  RETURNING json_build_object('id', id, 'accountId', account_id, 'isBlocked', is_blocked)
$$;

INSERT INTO tarjetas.cards (id, account_id) VALUES ('card_ana', 'acc_ana'), ('card_luis', 'acc_luis');
