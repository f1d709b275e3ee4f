"""What it costs to learn a mailbox's past, and what a large history adds to each new mail."""

import random
import string
import subprocess
import time
from argparse import Namespace
from pathlib import Path

from benchmark import corpus
from benchmark.instruments import duration, heading, mailmoat, row
from benchmark.scaling import NO_MODEL, cost

OLD_MAILS, PARTIES, NEW_MAILS, DOMAINS = 50_000, 20_000, 2000, 500


def word() -> bytes:
    return "".join(random.choices(string.ascii_lowercase, k=random.randint(6, 11))).encode()


def letter(party: int, names: list[bytes]) -> bytes:
    """Each party has a name and a domain of its own. The first few hundred domains pass SPF."""
    raw = corpus.received(party, corpus.mail(party, corpus.letter(), signed=False))
    raw = raw.replace(b"Sender %d" % party, names[party].title() + b" " + names[-party].title())
    return raw if party < DOMAINS else raw.replace(b"sender%d." % party, names[party] + b".")


def seconds_of(command: list[str | Path]) -> float:
    began = time.monotonic()
    subprocess.run(command, check=True, capture_output=True)
    return time.monotonic() - began


def history(options: Namespace) -> None:
    corpus.publish(DOMAINS)
    names = [word() for _ in range(PARTIES + NEW_MAILS)]
    old = (letter(n % PARTIES, names) for n in range(OLD_MAILS))
    folders = [corpus.new_folder([]), corpus.new_folder(old, (300 - n // 200 for n in range(OLD_MAILS)))]
    starts = [[*mailmoat(options.binary, folder, NO_MODEL), "run", "--once"] for folder in folders]
    learning = [cost(start) for start in starts][1]
    # Half from domains that have written before, and half from strangers.
    new = [letter(n % DOMAINS if n % 2 else PARTIES + n, names) for n in range(NEW_MAILS)]
    starting, seconds = [], []
    for folder, start in zip(folders, starts, strict=True):
        idle = seconds_of(start)
        corpus.fill(folder, new)
        starting.append(idle)
        seconds.append(seconds_of(start) - idle)

    print("`run --once` with no model, on short letters. Memory is the peak of the largest process.\n")
    heading("Measure", "Result")
    row(f"Learning {OLD_MAILS:,} old mails of {PARTIES:,} parties", learning)
    row("A run with no new mail, without and with that history", " and ".join(map(duration, starting)))
    row(f"What {NEW_MAILS:,} new mails add to it, with no history", duration(seconds[0]))
    row("The same with that history", f"{duration(seconds[1])}, or {seconds[1] / seconds[0]:.2f} times as long")
