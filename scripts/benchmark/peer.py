"""mailmoat and nanobot's mail channel, in turn, on the same 60 mails, the same Dovecot and the same instant model."""

import json
import os
import statistics
import time
from argparse import Namespace
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import labclient as lab
from benchmark import corpus
from benchmark.instruments import InstantModel, duration, heading, mailmoat, pss_mib, row, scratch

# The peer drops mail when more than 64 are waiting.
MAILS = 60
CACHE = Path(os.environ["MAILMOAT_CACHE"])
Started = AbstractContextManager[lab.Process]


@dataclass
class Run:
    seconds: float
    bytes_per_mail: float
    peak_mib: float


def start_mailmoat(binary: str, folder: str, model: InstantModel) -> Started:
    return lab.running([*mailmoat(binary, folder, model.table()), "run"], lab.LAB / "mailmoat.log")


def start_nanobot(folder: str, model: InstantModel) -> Started:
    home = scratch()
    channel: dict[str, object] = {"enabled": True, "consentGranted": True, "allowFrom": ["*"], "imapMailbox": folder}
    channel |= {"trustedAuthservIds": [lab.HOST], "fromAddress": lab.BOT}
    for protocol in ("imap", "smtp"):
        channel |= {f"{protocol}Host": lab.HOST, f"{protocol}Username": lab.BOT, f"{protocol}Password": lab.PASSWORD}
    config = {
        "agents": {"defaults": {"provider": "custom", "model": "instant"}},
        "providers": {"custom": {"apiKey": "none", "apiBase": f"http://127.0.0.1:{model.server_port}/v1"}},
        "channels": {"email": channel},
    }
    (home / ".nanobot").mkdir()
    (home / ".nanobot/config.json").write_text(json.dumps(config))
    env = {
        "HOME": str(home),
        "PATH": os.environ["PATH"],
        "SSL_CERT_FILE": str(lab.LAB / "ca.pem"),
        "TIKTOKEN_CACHE_DIR": str(CACHE / "tokenizer/llama_index/core/_static/tiktoken_cache"),
    }
    return lab.running([CACHE / "nanobot/bin/nanobot", "gateway"], lab.LAB / "nanobot.log", env)


def measure(start: Callable[[str, InstantModel], Started], mails: list[bytes], *, weigh: bool) -> Run:
    """Reading PSS slows a process down, so a run is either timed or weighed."""
    model, peak = InstantModel(), 0.0
    started = start(corpus.new_folder(mails), model)
    began = time.monotonic()
    with started as process:

        def finished() -> bool:
            nonlocal peak
            if weigh:
                peak = max(peak, pss_mib(process.child.pid))
            # A little longer, for the work that follows the last call.
            return len(model.first_seen) >= MAILS and time.monotonic() > max(model.first_seen.values()) + 0.5

        process.wait_until(f"model calls for all {MAILS} mails", finished, pause=0.002 if weigh else 0.1)
    return Run(max(model.first_seen.values()) - began, sum(model.request_sizes) / MAILS, peak)


def compare(options: Namespace) -> None:
    corpus.publish(MAILS)
    if options.bodies:
        bodies = corpus.bodies_from(options.bodies, MAILS)
    else:
        bodies = [corpus.newsletter() if n % 2 else corpus.letter() for n in range(MAILS)]
    mails = [corpus.received(n, corpus.mail(n, body, signed=True)) for n, body in enumerate(bodies)]
    kinds = f"bodies from {options.bodies}" if options.bodies else "half HTML newsletters, half short letters"
    print(f"{MAILS} signed mails, {sum(map(len, mails)) // 1000:,} KB in all: {kinds}.")
    print(f"Times are the median and range of {options.runs} runs, each with empty state, after one run for memory.")
    print("nanobot is a general agent with tools, and verifies no signatures.\n")

    contenders: list[Callable[[str, InstantModel], Started]] = [partial(start_mailmoat, options.binary), start_nanobot]
    ours, theirs = (measure(start, mails, weigh=True) for start in contenders)
    rounds = [[measure(start, mails, weigh=False).seconds for start in contenders] for _ in range(options.runs)]
    times = list(zip(*rounds, strict=True))
    medians = [statistics.median(runs) for runs in times]
    spans = [f"{duration(statistics.median(runs))} ({duration(min(runs))} to {duration(max(runs))})" for runs in times]

    heading("Measure", "mailmoat", "nanobot 0.5.0", "nanobot / mailmoat")
    row(f"Process start to the model call for the {MAILS}th mail", *spans, f"{medians[1] / medians[0]:.1f}")
    for name, form, mine, other in [
        ("Peak memory, all processes (PSS)", "{:.1f} MiB", ours.peak_mib, theirs.peak_mib),
        ("Request bytes per mail", "{:,.0f}", ours.bytes_per_mail, theirs.bytes_per_mail),
    ]:
        row(name, form.format(mine), form.format(other), f"{other / mine:.1f}")
