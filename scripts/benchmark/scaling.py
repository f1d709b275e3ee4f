"""How the commands grow with the number of mails and with the size of one."""

import subprocess
import time
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import labclient as lab
from benchmark import corpus
from benchmark.instruments import duration, heading, mailmoat, row, scratch

SENDERS = 500
NO_MODEL = '[model]\nkind = "none"\n'
LEGEND = "Time, and the peak resident memory of the largest process. No model is called."


def cost(command: Sequence[str | Path]) -> str:
    # A child of this process would report this process's memory as its own peak.
    report = lab.LAB / "time.txt"
    began = time.monotonic()
    result = subprocess.run(
        ["/usr/bin/time", "-q", "-f", "%M", "-o", report, *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    seconds = time.monotonic() - began
    complaint = result.stderr.decode(errors="replace").strip().rpartition("\n")[2][:100]
    failure = f" (exit {result.returncode}: {complaint})" if result.returncode else ""
    return f"{duration(seconds)}, {int(report.read_text()) / 1024:.0f} MiB{failure}"


def costs_at(binary: str, dns: Path, count: int) -> dict[str, str]:
    senders = (n % SENDERS for n in range(count))
    folder = corpus.new_folder(corpus.received(n, corpus.mail(n, corpus.letter(), signed=False)) for n in senders)
    start = mailmoat(binary, folder, NO_MODEL)
    files: list[str | Path] = ["--dns", dns, lab.maildir(lab.BOT) / f".{folder}"]
    costs = {name: cost([*start, name, *files]) for name in ("scan", "inspect", "replay")}
    # In this order: the first fills the store, and the last empties the digest.
    lookups = ("status", "list", "list --suspicious", "list --search sender42", "open", "senders", "feed")
    for name in ("run --once", *lookups, "digest --preview", "digest"):
        costs[name] = cost([*start, *name.split()])
    return costs


def commands(options: Namespace) -> None:
    print(f"Short letters that pass SPF, from up to {SENDERS} domains. {LEGEND}\n")
    dns = corpus.publish(SENDERS)
    few, many = (costs_at(options.binary, dns, count) for count in (10, options.mails))
    heading("Command", "10 mails", f"{options.mails:,} mails")
    for name in few:
        row(f"`{name}`", few[name], many[name])


def sizes(options: Namespace) -> None:
    print(f"`scan` of one signed mail of about this size. {LEGEND}\n")
    dns, file = corpus.publish(1), scratch() / "mail.eml"
    start = mailmoat(options.binary, "INBOX", NO_MODEL)
    heading("Size", "Plain text", "HTML", "An attached image")
    for kilobytes in (1, 10, 100, 1000, 10_000, 50_000):
        cells = []
        for body in (corpus.long_text, corpus.newsletter, corpus.with_attachment):
            file.write_bytes(corpus.mail(0, body(kilobytes * 1000), signed=True))
            cells.append(cost([*start, "scan", "--dns", dns, file]))
        row(f"{kilobytes} KB" if kilobytes < 1000 else f"{kilobytes // 1000} MB", *cells)
