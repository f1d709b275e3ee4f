-- The history of senders. docs/history.md says what it holds and for how long.

-- What one mail taught about one address. Days are counted from 1970.
CREATE TABLE lesson (
    mail TEXT NOT NULL,
    address TEXT NOT NULL,
    domain TEXT,
    day INTEGER NOT NULL,
    -- The keyed hash of its Message-ID.
    message INTEGER,
    fate TEXT NOT NULL CHECK (fate IN ('taught', 'withheld', 'trusted')),
    json TEXT NOT NULL,
    UNIQUE (mail, address)
) STRICT;
CREATE INDEX lesson_address ON lesson (address);
CREATE INDEX lesson_domain ON lesson (domain) WHERE domain IS NOT NULL;
CREATE INDEX lesson_message ON lesson (message) WHERE message IS NOT NULL;

-- What the lessons of one address, or of one domain, add up to.
CREATE TABLE record (
    seq INTEGER PRIMARY KEY,
    source TEXT NOT NULL UNIQUE,
    is_protected INTEGER NOT NULL,
    last INTEGER NOT NULL,
    json TEXT NOT NULL
) STRICT;

CREATE TABLE clue (
    clue TEXT NOT NULL,
    record INTEGER NOT NULL REFERENCES record ON DELETE CASCADE,
    PRIMARY KEY (clue, record)
) STRICT, WITHOUT ROWID;
CREATE INDEX clue_record ON clue (record);

-- Such mail is reported if its folder is watched, but teaches nothing.
ALTER TABLE mail ADD COLUMN is_junk INTEGER NOT NULL DEFAULT 0;

-- How far each account's old mail has been learned.
CREATE TABLE learning (account TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT, WITHOUT ROWID;
