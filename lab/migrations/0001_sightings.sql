-- How each purchase ended for its terminal. The audit joins this with what the bank holds.
CREATE TABLE lab.sightings (
  terminal_id     text COLLATE "C",
  idempotency_key text COLLATE "C",
  saw             text NOT NULL CHECK (saw IN ('approved', 'refused', 'nothing')),
  -- Which account to believe: a terminal's own over the gateway's, and an approval over a repeat that got none.
  weight          smallint NOT NULL,
  seen_at         timestamptz NOT NULL DEFAULT clock_timestamp(),
  PRIMARY KEY (terminal_id, idempotency_key)
);
CREATE INDEX sightings_by_age ON lab.sightings USING brin (seen_at);
