-- Version 1. Times are Unix seconds. docs/operations.md lists the states.

CREATE TABLE setting (name TEXT PRIMARY KEY, value ANY NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE cursor (
    account TEXT NOT NULL,
    folder TEXT NOT NULL,
    position TEXT NOT NULL,
    PRIMARY KEY (account, folder)
) STRICT, WITHOUT ROWID;

CREATE TABLE mail (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    account TEXT NOT NULL,
    provider TEXT,
    arrived INTEGER NOT NULL,
    fetched INTEGER NOT NULL,
    size INTEGER NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('fetched', 'waiting', 'for-alert', 'for-digest', 'in-notice', 'reported', 'own', 'forgotten')),
    -- Attempts that were begun and never ended, which is what a crash leaves behind.
    unfinished INTEGER NOT NULL DEFAULT 0,
    -- Attempts that ended in an outage of DNS or the model.
    delays INTEGER NOT NULL DEFAULT 0,
    -- Milliseconds on the running daemon's monotonic clock; reset at each start.
    not_before INTEGER NOT NULL DEFAULT 0,
    -- Whose turn the mail uses: the authenticated domain, or '' for every unverified sender.
    lane TEXT NOT NULL DEFAULT '',
    sender TEXT NOT NULL DEFAULT '',
    -- How the mail relates to our own notices, if it does.
    echo TEXT,
    suspicious INTEGER NOT NULL DEFAULT 0,
    relisted INTEGER NOT NULL DEFAULT 0,
    judged INTEGER,
    reported INTEGER,
    profile TEXT,
    outcome TEXT
) STRICT;
CREATE INDEX mail_fetched ON mail (unfinished, delays, seq) WHERE state = 'fetched';
CREATE INDEX mail_turns ON mail (lane, sender, unfinished, seq) WHERE state = 'waiting';
CREATE INDEX mail_state ON mail (state, not_before);
CREATE INDEX mail_echo ON mail (judged) WHERE echo IS NOT NULL;

-- In pieces, so that SQLite never holds a copy of a whole large mail.
CREATE TABLE raw (
    mail INTEGER NOT NULL REFERENCES mail ON DELETE CASCADE,
    piece INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (mail, piece)
) STRICT;

CREATE TABLE letter (mail INTEGER PRIMARY KEY REFERENCES mail ON DELETE CASCADE, json TEXT NOT NULL) STRICT;

CREATE TABLE feed (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    mail INTEGER NOT NULL UNIQUE REFERENCES mail ON DELETE CASCADE
) STRICT;

CREATE TABLE notice (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    message_id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    shape TEXT NOT NULL,
    created INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    sent INTEGER,
    -- 1: bounced, and owed a minimal copy. 2: that copy is written.
    bounced INTEGER NOT NULL DEFAULT 0,
    bytes BLOB
) STRICT;
CREATE INDEX notice_unsent ON notice (seq) WHERE sent IS NULL;
CREATE INDEX notice_bounced ON notice (seq) WHERE bounced = 1;
CREATE INDEX notice_recent ON notice (kind, created);

CREATE TABLE member (
    notice INTEGER NOT NULL REFERENCES notice ON DELETE CASCADE,
    mail INTEGER NOT NULL REFERENCES mail ON DELETE CASCADE,
    PRIMARY KEY (notice, mail)
) STRICT, WITHOUT ROWID;
CREATE INDEX member_mail ON member (mail);

CREATE TABLE call (
    at INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost_usd REAL,
    millis INTEGER NOT NULL
) STRICT;
CREATE INDEX call_at ON call (at);

-- The day's budget of model calls, as used by everyone, by each lane and by each sender.
CREATE TABLE spent (day TEXT NOT NULL, who TEXT NOT NULL, calls INTEGER NOT NULL, PRIMARY KEY (day, who)) STRICT, WITHOUT ROWID;

CREATE TABLE health (part TEXT PRIMARY KEY, worked INTEGER, failing_since INTEGER, message TEXT) STRICT, WITHOUT ROWID;
