-- A responder may keep nothing of a notice but its subject, which is our own words.
ALTER TABLE notice ADD COLUMN subject TEXT;
