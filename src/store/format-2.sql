-- Version 2, as changes to version 1.

-- A responder may keep nothing of a notice but its subject, which is our own words.
ALTER TABLE notice ADD COLUMN subject TEXT;
-- Keyed hashes of its words, for some days: see notice/wording.rs.
ALTER TABLE notice ADD COLUMN wording BLOB;

-- Our notices as they came back to a watched mailbox, under the Message-ID that a provider gave them.
CREATE TABLE returned (
    notice INTEGER NOT NULL REFERENCES notice ON DELETE CASCADE,
    account TEXT NOT NULL,
    message_id TEXT,
    PRIMARY KEY (notice, account)
) STRICT, WITHOUT ROWID;
CREATE INDEX returned_id ON returned (message_id);

-- Failures of the model that the mail may have caused.
ALTER TABLE letter ADD COLUMN strikes INTEGER NOT NULL DEFAULT 0;

-- The queue in which the mail waits for the model: see turns.rs.
ALTER TABLE mail ADD COLUMN rank INTEGER NOT NULL DEFAULT 1;
DROP INDEX mail_turns;
CREATE INDEX mail_turns ON mail (rank, lane, sender, unfinished, seq) WHERE state = 'waiting';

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

-- The sentences of an address's last long bulk mails, as keyed hashes.
CREATE TABLE issue (
    address TEXT NOT NULL,
    mail TEXT NOT NULL,
    sentences BLOB NOT NULL,
    UNIQUE (address, mail),
    FOREIGN KEY (mail, address) REFERENCES lesson (mail, address) ON DELETE CASCADE
) STRICT;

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

CREATE TABLE item (
    mail INTEGER PRIMARY KEY REFERENCES mail ON DELETE CASCADE,
    -- The ID of the first mail on this matter.
    first_id TEXT NOT NULL,
    due TEXT,
    amount TEXT,
    -- Set if an answer to this Message-ID closes the item.
    awaits_answer TEXT,
    is_known INTEGER NOT NULL,
    was_shown INTEGER NOT NULL DEFAULT 0,
    closed INTEGER,
    closed_by TEXT CHECK (closed_by IN ('owner', 'answer', 'later-mail', 'time'))
) STRICT;
CREATE INDEX item_open ON item (is_known DESC, due) WHERE closed IS NULL;
CREATE INDEX item_first ON item (first_id);
CREATE INDEX item_answer ON item (awaits_answer) WHERE closed IS NULL;

-- What a later mail must name to replace an item.
CREATE TABLE matter (
    key TEXT NOT NULL,
    mail INTEGER NOT NULL REFERENCES item ON DELETE CASCADE,
    PRIMARY KEY (key, mail)
) STRICT, WITHOUT ROWID;
CREATE INDEX matter_mail ON matter (mail);

-- The mails that the owner has answered, which may be before they are judged.
CREATE TABLE answer (message_id TEXT PRIMARY KEY, sent INTEGER NOT NULL) STRICT, WITHOUT ROWID;

-- Mail that a notice names besides its members. What follows from that is done once the notice is sent.
CREATE TABLE mention (
    notice INTEGER NOT NULL REFERENCES notice ON DELETE CASCADE,
    mail INTEGER NOT NULL REFERENCES mail ON DELETE CASCADE,
    role TEXT NOT NULL CHECK (role IN ('item', 'last', 'alert', 'plain')),
    PRIMARY KEY (notice, mail, role)
) STRICT, WITHOUT ROWID;
CREATE INDEX mention_mail ON mention (mail);

-- Had an alert, and no line in a digest yet.
ALTER TABLE mail ADD COLUMN owed_line INTEGER NOT NULL DEFAULT 0;
CREATE INDEX mail_owed_line ON mail (seq) WHERE owed_line;
UPDATE mail SET owed_line = 1 WHERE suspicious AND seq IN (
    SELECT mail FROM member JOIN notice ON notice = notice.seq
    WHERE kind IN ('alert', 'roll-up') AND notice.seq > (SELECT coalesce(max(seq), 0) FROM notice WHERE kind = 'digest'));
DELETE FROM setting WHERE name = 'alerted-since-digest';

-- Finds mail by any part of a word. The texts are folded to lower case with no accents.
CREATE VIRTUAL TABLE search USING fts5(who, words, category, tokenize = 'trigram case_sensitive 1', detail = none, columnsize = 0);
INSERT INTO search (search, rank) VALUES ('secure-delete', 1);
-- Mail whose row in `search` is out of date. It is renewed when nothing waits, or before a search.
CREATE TABLE unindexed (mail INTEGER PRIMARY KEY) STRICT;
INSERT INTO unindexed SELECT seq FROM mail WHERE profile IS NOT NULL;
CREATE TRIGGER mail_changed AFTER UPDATE OF profile, outcome ON mail BEGIN INSERT OR IGNORE INTO unindexed VALUES (new.seq); END;
CREATE TRIGGER mail_deleted AFTER DELETE ON mail BEGIN INSERT OR IGNORE INTO unindexed VALUES (old.seq); END;
CREATE INDEX mail_arrived ON mail (arrived);

-- The owner's commands. They outlive their mail, so it is named by its ID.
CREATE TABLE decision (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    mail TEXT NOT NULL,
    verb TEXT NOT NULL,
    at INTEGER NOT NULL,
    -- 0 if it changed nothing, is an `undo`, or was taken back.
    stands INTEGER NOT NULL,
    changed INTEGER NOT NULL,
    -- The sender or list that it holds for, if any: see profile/wishes.rs.
    about TEXT,
    -- What a `trust` accepts, as JSON.
    accepted TEXT,
    -- What `undo` brings back: the item that it closed, and the fate of the mail's lesson.
    item INTEGER,
    fate TEXT,
    -- The digest that tells of it, and whether that has left.
    notice INTEGER,
    is_told INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX decision_mail ON decision (mail);
CREATE INDEX decision_about ON decision (about) WHERE stands;
CREATE INDEX decision_untold ON decision (seq) WHERE NOT is_told;

-- A trusted mail as it was when it alerted.
CREATE TABLE overturned (
    mail INTEGER PRIMARY KEY REFERENCES mail ON DELETE CASCADE,
    profile TEXT NOT NULL,
    outcome TEXT NOT NULL
) STRICT;

-- Each command that came by mail, so that it is obeyed once.
CREATE TABLE obeyed (
    notice INTEGER NOT NULL REFERENCES notice ON DELETE CASCADE,
    mail TEXT NOT NULL,
    verb TEXT NOT NULL,
    -- A keyed hash of the mail that gave it, by which its copy in another folder is known.
    request INTEGER NOT NULL,
    PRIMARY KEY (notice, mail, verb)
) STRICT, WITHOUT ROWID;
