-- Failures of the model that the mail may have caused.
ALTER TABLE letter ADD COLUMN strikes INTEGER NOT NULL DEFAULT 0;

-- The queue in which the mail waits for the model: see turns.rs.
ALTER TABLE mail ADD COLUMN rank INTEGER NOT NULL DEFAULT 1;
DROP INDEX mail_turns;
CREATE INDEX mail_turns ON mail (rank, lane, sender, unfinished, seq) WHERE state = 'waiting';
