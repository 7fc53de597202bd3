-- The holds that the console has not yet seen approved at a terminal. It looks for orphans among these alone.
CREATE TABLE lab.suspects (id text COLLATE "C" PRIMARY KEY);
