CREATE TABLE antifraude.deny_list (
  kind  text COLLATE "C" CHECK (kind IN ('terminals', 'beneficiaries')),
  id    text COLLATE "C",
  since timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (kind, id)
);

CREATE FUNCTION antifraude.is_denied(_kind text, _id text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN EXISTS (SELECT FROM antifraude.deny_list WHERE kind = _kind AND id = _id);
END $$;

INSERT INTO antifraude.deny_list VALUES ('terminals', 'stolen-terminal'), ('beneficiaries', 'acc_mule');
