"""The part of scripts/demo that runs inside the lab. Usage: demo.py BINARY SIZE"""

import email
import email.policy
import imaplib
import json
import subprocess
import sys
import urllib.request
from email.message import EmailMessage
from email.utils import parseaddr
from pathlib import Path

import labclient as lab

PORT = 8080
SAMPLES = sorted((lab.REPO / "fixtures/inbox").glob("*.eml"))


def parse(raw: bytes) -> EmailMessage:
    return email.message_from_bytes(raw, EmailMessage, policy=email.policy.default)


def model_is_ready() -> bool:
    try:
        with urllib.request.urlopen(f"http://127.0.0.1:{PORT}/health"):
            return True
    except OSError:
        return False


def deliver_samples() -> None:
    lab.publish(lab.REPO / "fixtures/dns.json")
    for sample in SAMPLES:
        mail = parse(sample.read_bytes())
        sender = parseaddr(mail["From"])[1]
        lab.deliver(sender, lab.OWNER, sample.read_bytes())
        print(f"   {sender:32} {mail['Subject']}")


def follow(daemon: lab.Process, mailmoat: list[str | Path]) -> None:
    """Prints each outcome as the daemon reaches it."""
    seen: set[str] = set()

    def all_judged() -> bool:
        listed = subprocess.run([*mailmoat, "list", "--json"], capture_output=True).stdout
        for row in map(json.loads, listed.splitlines()):
            if row.get("channel") and row["subject"] not in seen:
                seen.add(row["subject"])
                route = "digest" if row["channel"] == "summary" else "ALERT"
                print(f"   {len(seen):2}/{len(SAMPLES)}  {route:6}  {row['subject']}")
        return len(seen) >= len(SAMPLES)

    daemon.wait_until("the model's verdicts", all_judged, seconds=3600, pause=1)


def notices() -> list[EmailMessage]:
    """The alerts, then the digests."""
    with imaplib.IMAP4(lab.HOST) as imap:
        imap.login(lab.OWNER, lab.PASSWORD)
        imap.select(readonly=True)
        parts = imap.fetch("1:*", "(BODY.PEEK[])")[1]
    mails = [parse(part[1]) for part in parts if isinstance(part, tuple)]
    return sorted((mail for mail in mails if mail["Subject"].startswith("[mailmoat]")), key=is_digest)


def is_digest(notice: EmailMessage) -> bool:
    return notice["Subject"].startswith("[mailmoat] Digest")


def show(notice: EmailMessage) -> None:
    print(f"\n{'━' * 78}\nTo: {notice['To']}\nSubject: {notice['Subject']}\n")
    if isinstance(body := notice.get_body(("plain",)), EmailMessage):
        print(body.get_content().replace("\r\n", "\n").strip())
    for attachment in notice.iter_attachments():
        print(f"\n[attached: {attachment.get_filename()}]")


def main(binary: str, size: str) -> None:
    name = f"SmolLM2-{size}-Instruct"
    owner = (lab.REPO / "fixtures/config.toml").read_text()
    # A small model may repeat itself until it is stopped.
    model = lab.model_table(PORT, name) + "reply_tokens = 160\n"
    config = lab.write_config(lab.LAB / "demo", lab.OWNER, owner + model)
    mailmoat: list[str | Path] = [binary, "--config", config]

    print(f"== Starting {name}, a demo model")
    with lab.running([lab.REPO / "scripts/local-llm", size, str(PORT)], lab.LAB / "llm.log") as llm:
        llm.wait_until("the model to load", model_is_ready, seconds=600, pause=0.5)
        print(f"== Delivering {len(SAMPLES)} mails to {lab.OWNER} by SMTP")
        deliver_samples()
        print("== Running the daemon. The model reads one mail at a time, on the CPU")
        with lab.running([*mailmoat, "run"], lab.LAB / "daemon.log") as daemon:
            follow(daemon, mailmoat)
            print("== Asking for the digest now, ahead of its schedule")
            subprocess.run([*mailmoat, "digest"], check=True)
            daemon.wait_until("the digest to arrive", lambda: any(map(is_digest, notices())))

    print(f"== What arrived in the mailbox of {lab.OWNER}")
    for notice in notices():
        show(notice)
    print(f"\n{'━' * 78}\n{name} is a demo model: small enough for any CPU, and often clumsy or wrong.")
    print("For your own mail, choose a stronger one: see docs/models.md.")


if __name__ == "__main__":
    main(*sys.argv[1:])
