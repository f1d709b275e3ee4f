"""Makes mail from the seeded random generator, signs it, and puts it into Dovecot."""

import base64
import imaplib
import itertools
import json
import os
import quopri
import random
import re
import sys
import time
import uuid
from collections.abc import Iterable, Iterator
from email.utils import formatdate
from pathlib import Path

import dkim

import labclient as lab

WORDS = (
    "the the the a and and of to to in for with on our your we you this that is are will have from at new next more "
    "about after before garden winter spring kitchen recipe weekend market train ticket library concert meeting "
    "neighbour bicycle repair window evening morning family school project report season offer workshop members "
    "thanks please bring visit plan open close arrive choose enjoy learn share small fresh local early quiet warm"
)
VOCABULARY = WORDS.split()
# Each mail's subject has one, by which the mock model tells which mail a call is about.
MARK = re.compile(rb"topic[a-p]{12}")
FONT = (
    "font-family:'Helvetica Neue',Helvetica,Arial,sans-serif;mso-line-height-rule:exactly;-webkit-text-size-adjust:100%"
)
TABLE = '<table role="presentation" width="100%" cellpadding="0" cellspacing="0" border="0">'
file_numbers = itertools.count()


def prose(words: int) -> str:
    sentences = (random.choices(VOCABULARY, k=12) for _ in range(max(1, words // 12)))
    return " ".join(" ".join(sentence).capitalize() + "." for sentence in sentences)


def part(kind: str, text: str) -> bytes:
    head = f"Content-Type: text/{kind}; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n"
    return head.encode() + quopri.encodestring(text.encode()) + b"\n"


def letter() -> bytes:
    return part("plain", f"Hello,\n\n{prose(48)}\n\n{prose(36)}\n\nBest wishes\n")


def article() -> str:
    def cell(content: str) -> str:
        css = f"{FONT};padding:12px 24px;font-size:16px;line-height:24px;color:#333333;background-color:#ffffff"
        return f'{TABLE}<tr><td class="c{random.randrange(60)} stack" style="{css}">{content}</td></tr></table>\n'

    def link(content: str) -> str:
        return f'<a href="https://click.mailer.test/{random.randbytes(90).hex()}" style="{FONT}">{content}</a>'

    image = (
        f'<img src="https://img.mailer.test/{random.randbytes(16).hex()}.jpg" width="552" alt="" style="display:block">'
    )
    rows = [link(image), f'<h2 style="{FONT};margin:0">{prose(12)}</h2>', f"<p>{prose(24)}</p>", link("Read more")]
    return cell(cell("".join(map(cell, rows))))


def newsletter(size: int = 60_000) -> bytes:
    """Nested tables, inline styles, a style sheet, a preheader and tracking links, with about 6% visible text."""
    rules = "".join(f".c{n} p, td.c{n} > a {{ margin:0 0 {n % 16}px; color:#3{n % 10}3333 }}\n" for n in range(60))
    html = [
        f"<!doctype html><html><head><style>{rules}@media (max-width:600px) {{ .stack {{ display:block }} }}",
        f'</style></head><body><div style="display:none;max-height:0;overflow:hidden">{prose(12)}</div>',
    ]
    # Quoted-printable adds about a tenth.
    html += [article() for _ in range(round((size * 0.9 - len(rules)) / len(article())))]
    return part("html", "".join(html) + "</body></html>") if size > 5000 else part("html", f"<p>{prose(size // 9)}</p>")


def long_text(size: int) -> bytes:
    return part("plain", "\n\n".join(prose(60) for _ in range(max(1, size // 380))))


def with_attachment(size: int) -> bytes:
    head = b'Content-Type: image/jpeg\nContent-Disposition: attachment; filename="photo.jpg"\n'
    file = (
        head
        + b"Content-Transfer-Encoding: base64\n\n"
        + base64.encodebytes(b"\xff\xd8\xff" + random.randbytes(size * 57 // 78))
    )
    return b'Content-Type: multipart/mixed; boundary="=_b"\n\n--=_b\n' + letter() + b"--=_b\n" + file + b"--=_b--\n"


def bodies_from(folder: Path, count: int) -> list[bytes]:
    """The content headers and bodies of some of the folder's mails."""
    files = sorted(folder.rglob("*.eml"))
    if len(files) < count:
        sys.exit(f"{folder} has {len(files)} .eml files, and {count} are needed.")
    split = (file.read_bytes().replace(b"\r\n", b"\n").partition(b"\n\n") for file in random.sample(files, count))
    wanted = re.compile(rb"^content-(?:type|transfer-encoding):.*\n(?:[ \t].*\n)*", re.IGNORECASE | re.MULTILINE)
    return [b"".join(wanted.findall(head + b"\n")) + b"\n" + body for head, _, body in split]


def domain(sender: int) -> str:
    return f"sender{sender}.test"


def publish(senders: int) -> Path:
    """Gives each sender's domain SPF, DMARC and the lab's DKIM key. Returns the records as a file for --dns."""
    key = json.loads((lab.LAB / "dns.json").read_text())["lab._domainkey.home.test"]
    records = {}
    for name in map(domain, range(senders)):
        records[name] = f"v=spf1 ip4:{lab.SENDER_IP} -all"
        records[f"_dmarc.{name}"] = "v=DMARC1; p=reject"
        records[f"lab._domainkey.{name}"] = key
    file = lab.LAB / "senders.json"
    file.write_text(json.dumps(records))
    lab.publish(file)
    return file


def mail(sender: int, body: bytes, *, signed: bool) -> bytes:
    mark = "topic" + "".join(random.choices("abcdefghijklmnop", k=12))
    head = (
        f"From: Sender {sender} <news@{domain(sender)}>\nTo: {lab.BOT}\nSubject: News on {mark}\nDate: {formatdate()}\n"
        f"Message-ID: <{uuid.uuid4()}@{domain(sender)}>\nMIME-Version: 1.0\n"
    )
    raw = (head.encode() + body).replace(b"\n", b"\r\n")
    if not signed:
        return raw
    key = (lab.LAB / "dkim.key").read_bytes()
    return dkim.sign(raw, b"lab", domain(sender).encode(), key, canonicalize=(b"relaxed", b"relaxed")) + raw


def received(sender: int, raw: bytes) -> bytes:
    """With the headers that a receiving server adds. The peer takes Authentication-Results on trust."""
    name = domain(sender)
    return (
        f"Return-Path: <news@{name}>\r\n"
        f"Authentication-Results: {lab.HOST}; spf=pass smtp.mailfrom={name}; dkim=pass header.d={name}\r\n"
        f"Received: from out.sender.test (out.sender.test [{lab.SENDER_IP}])\r\n"
        f"\tby {lab.HOST} (Postfix) with ESMTP id 1; {formatdate()}\r\n"
    ).encode() + raw


def log_in() -> imaplib.IMAP4:
    imap = imaplib.IMAP4(lab.HOST)
    imap.login(lab.BOT, lab.PASSWORD)
    return imap


def new_folder(mails: Iterable[bytes], days_ago: Iterator[int] | None = None) -> str:
    """Makes a folder in the bot's mailbox that holds these mails, indexed and unread."""
    name = f"Bench{next(file_numbers)}"
    with log_in() as imap:
        imap.create(name)
    fill(name, mails, days_ago)
    return name


def fill(folder: str, mails: Iterable[bytes], days_ago: Iterator[int] | None = None) -> None:
    for raw in mails:
        arrival = int(time.time()) - 86_400 * (next(days_ago) if days_ago else 0)
        name = f"{arrival}.P{next(file_numbers):09}.bench,S={len(raw)},W={len(raw)}:2,"
        file = lab.maildir(lab.BOT) / f".{folder}/cur" / name
        file.write_bytes(raw)
        os.utime(file, (arrival, arrival))
    with log_in() as imap:
        imap.select(folder, readonly=True)
