-- Failures of the model that the mail may have caused.
ALTER TABLE letter ADD COLUMN strikes INTEGER NOT NULL DEFAULT 0;
