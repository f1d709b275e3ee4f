"""The part of scripts/demo that runs inside the lab. Usage: demo.py BINARY MODEL"""

import email
import email.policy
import imaplib
import json
import smtplib
import ssl
import subprocess
import sys
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from pathlib import Path
from typing import Any

import demo_mail
import labclient as lab

PORT = 8080
RULE = "━" * 78


class Mailmoat:
    def __init__(self, binary: str, config: Path) -> None:
        self.command: list[str | Path] = [binary, "--config", config]

    def output(self, *arguments: str) -> str:
        return subprocess.run([*self.command, *arguments], capture_output=True, text=True).stdout

    def rows(self, command: str) -> dict[str, Any]:
        return {row["subject"]: row for row in map(json.loads, self.output(command, "--json").splitlines())}


def address(mail: EmailMessage) -> str:
    return str(mail["From"].addresses[0].addr_spec)


@contextmanager
def owners_mailbox() -> Iterator[imaplib.IMAP4]:
    with imaplib.IMAP4(lab.HOST) as imap:
        imap.login(lab.OWNER, lab.PASSWORD)
        yield imap


def model_is_ready() -> bool:
    try:
        with urllib.request.urlopen(f"http://127.0.0.1:{PORT}/api/tags") as answer:
            return b"granite" in answer.read()
    except OSError:
        return False


@contextmanager
def model_table(model: str) -> Iterator[str]:
    """Serves the model, and gives its part of the config."""
    if model == "none":
        yield '[model]\nkind = "none"\n'
        return
    print("== Starting Granite 3.3 2B under Ollama")
    with lab.running([lab.REPO / "scripts/local-llm", model, str(PORT)], lab.LAB / "llm.log") as server:
        server.wait_until("the model", model_is_ready, seconds=600, pause=0.5)
        yield f'[model]\nkind = "ollama"\nurl = "http://127.0.0.1:{PORT}"\nname = "granite"\n'


def publish_domains(mails: list[EmailMessage]) -> None:
    records: dict[str, str] = {}
    for domain in {address(mail).split("@")[1] for mail in mails}:
        records |= {domain: f"v=spf1 ip4:{lab.SENDER_IP} -all", f"_dmarc.{domain}": "v=DMARC1; p=reject"}
    (lab.LAB / "demo-dns.json").write_text(json.dumps(records))
    lab.publish(lab.LAB / "demo-dns.json")


def file_as_received(mails: list[EmailMessage]) -> None:
    """Puts mail into the inbox as Postfix would have, on the day of its date."""
    with owners_mailbox() as imap:
        for mail in mails:
            trace = (
                f"Return-Path: <{address(mail)}>\nReceived: from out.sender.test (unknown [{lab.SENDER_IP}])\n"
                f"\tby {lab.HOST} (Postfix) with ESMTP id 4D3M0\n\tfor <{lab.OWNER}>; {mail['Date']}\n"
            )
            imap.append("INBOX", "", mail["Date"].datetime, trace.encode() + mail.as_bytes())


def follow(daemon: lab.Process, mailmoat: Mailmoat, count: int) -> None:
    """Prints each outcome as the daemon reaches it."""
    seen: set[str] = set()

    def all_judged() -> bool:
        for subject, row in mailmoat.rows("list").items():
            if row.get("channel") and subject not in seen:
                seen.add(subject)
                print(f"   {'digest' if row['channel'] == 'summary' else 'ALERT':6}  {subject}")
        return len(seen) >= count

    daemon.wait_until("the verdicts", all_judged, seconds=3600, pause=1)


def notices(digests: bool) -> list[EmailMessage]:
    with owners_mailbox() as imap:
        imap.select(readonly=True)
        parts = [part[1] for part in imap.fetch("1:*", "(BODY.PEEK[])")[1] if isinstance(part, tuple)]
    mails = [email.message_from_bytes(part, EmailMessage, policy=email.policy.default) for part in parts]
    ours = [mail for mail in mails if address(mail) == lab.BOT]
    return [mail for mail in ours if mail["Subject"].startswith("[mailmoat] Digest") == digests]


def show(mail: EmailMessage) -> None:
    print(f"\n{RULE}\nTo: {mail['To']}\nSubject: {mail['Subject']}\n")
    if isinstance(body := mail.get_body(("plain",)), EmailMessage):
        print(body.get_content().replace("\r\n", "\n").strip())
    print(f"{RULE}\n")


def next_digest(daemon: lab.Process, mailmoat: Mailmoat) -> EmailMessage:
    earlier = len(notices(digests=True))
    mailmoat.output("digest")
    daemon.wait_until("the digest", lambda: len(notices(digests=True)) > earlier, pause=0.3)
    return notices(digests=True)[-1]


def reply_to(notice: EmailMessage, text: str) -> EmailMessage:
    """Answers as the owner's phone would."""
    reply = EmailMessage()
    reply["From"], reply["To"] = lab.OWNER, notice["Reply-To"] or notice["From"]
    reply["Subject"], reply["In-Reply-To"] = f"Re: {notice['Subject']}", notice["Message-ID"]
    reply["Date"], reply["Message-ID"] = formatdate(), make_msgid(domain="home.test")
    reply.set_content(f"{text}\n\nSent from my phone")
    with smtplib.SMTP_SSL(lab.HOST, 465, context=ssl.create_default_context(cafile=lab.LAB / "ca.pem")) as smtp:
        smtp.login(lab.OWNER, lab.PASSWORD)
        smtp.send_message(reply)
    return reply


def close_the_bill(daemon: lab.Process, mailmoat: Mailmoat, digest: EmailMessage) -> None:
    print("== The bill stays open, at the top of every digest. `mailmoat open` says:\n")
    print(mailmoat.output("open"))
    bill = mailmoat.rows("open").get(demo_mail.BILL) or sys.exit("The bill is not open.")
    print("== The owner pays it, and answers the digest")
    show(reply_to(digest, f"done {bill['id'][:8]}"))
    daemon.wait_until("the bill to close", lambda: demo_mail.BILL not in mailmoat.rows("open"), pause=0.3)
    print("== The next digest says so")
    show(next_digest(daemon, mailmoat))


def main(binary: str, model: str) -> None:
    past, today = demo_mail.past(), demo_mail.today()
    publish_domains(past + today)
    print(f"== The mailbox of {lab.OWNER} has a past: {len(past)} bills and newsletters from four months")
    file_as_received(past)
    print(f"== {len(today)} new mails arrive by SMTP. All are authentic, but one bill names another bank account")
    for mail in today:
        lab.deliver(address(mail), lab.OWNER, mail.as_bytes())
        print(f"   {address(mail):28} {mail['Subject']}")

    with model_table(model) as table:
        owner = (lab.REPO / "fixtures/config.toml").read_text()
        mailmoat = Mailmoat(binary, lab.write_config(lab.LAB / "demo", lab.OWNER, owner + table))
        print("== The daemon learns the past, with no model, and then judges the new mail")
        with lab.running([*mailmoat.command, "run"], lab.LAB / "daemon.log") as daemon:
            follow(daemon, mailmoat, len(today))
            daemon.wait_until("the alert", lambda: notices(digests=False), pause=0.3)
            print("== What the owner gets at once")
            for alert in notices(digests=False):
                show(alert)
            print("== The digest, ahead of its schedule")
            show(digest := next_digest(daemon, mailmoat))
            close_the_bill(daemon, mailmoat, digest)
    print("To choose a model for your own mail, see docs/models.md.")


if __name__ == "__main__":
    main(*sys.argv[1:])
