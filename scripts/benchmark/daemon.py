"""The running daemon: how soon an alert leaves, and how little it does in between."""

import math
import os
import socket
import threading
import time
from argparse import Namespace

import labclient as lab
from benchmark import corpus
from benchmark.instruments import InstantModel, duration, family, heading, mailmoat, pss_mib, row, total


def watch_inbox() -> list[float]:
    """A second IDLE session, which Dovecot tells of new mail when it tells the daemon. Collects those times."""
    times: list[float] = []
    connection = socket.create_connection((lab.HOST, 143))
    connection.sendall(f"a LOGIN {lab.BOT} {lab.PASSWORD}\r\nb EXAMINE INBOX\r\nc IDLE\r\n".encode())
    lines = connection.makefile("rb")
    next(line for line in lines if line.startswith(b"+"))

    def listen() -> None:
        for line in lines:
            if line.endswith(b" EXISTS\r\n"):
                times.append(time.monotonic())

    threading.Thread(target=listen, daemon=True).start()
    return times


def latency(options: Namespace) -> None:
    corpus.publish(options.alerts + 1)
    model = InstantModel("forward-suspicious")
    command = mailmoat(options.binary, "INBOX", f"{model.table()}[limits]\nalerts_per_hour = 1000000\n")
    notified = watch_inbox()
    after_delivery, after_idle = [], []
    with lab.running([*command, "run"], lab.LAB / "mailmoat.log") as daemon, (lab.LAB / "postfix.log").open() as log:
        log.seek(0, os.SEEK_END)
        for sender in range(options.alerts + 1):
            raw = corpus.mail(sender, corpus.letter(), signed=True)
            time.sleep(0.2)
            notified.clear()
            lab.deliver(f"news@{corpus.domain(sender)}", lab.BOT, raw)
            delivered = time.monotonic()
            # Postfix's queue manager logs this once it holds the whole alert.
            daemon.wait_until("an alert", lambda: f": from=<{lab.BOT}>, size=" in log.read(), pause=0.001)
            alerted = time.monotonic()
            daemon.wait_until("IDLE's notification", lambda: notified)
            # The first mail only shows that the daemon is up.
            if sender:
                after_delivery.append(alerted - delivered)
                after_idle.append(alerted - notified[0])

    print(f"{options.alerts} signed mails, one at a time, each of which an instant model calls suspicious.\n")
    heading("Until the alert is in Postfix's queue", "Median", "95th percentile", "Worst")
    for name, times in [
        ("From IDLE's notification", after_idle),
        ("From delivery, with Dovecot's delay", after_delivery),
    ]:
        row(name, *(duration(sorted(times)[math.ceil(share * len(times)) - 1]) for share in (0.5, 0.95, 1)))


def idle(options: Namespace) -> None:
    corpus.publish(1)
    model = InstantModel()
    folder = corpus.new_folder([corpus.received(0, corpus.mail(0, corpus.letter(), signed=True))])
    with lab.running([*mailmoat(options.binary, folder, model.table()), "run"], lab.LAB / "mailmoat.log") as daemon:
        pid = daemon.child.pid

        def switches() -> dict[str, int]:
            """By thread, since one that ends takes its count along."""
            threads = (int(thread.name) for process in family(pid) for thread in process.glob("task/*"))
            return {str(n): total(n, f"task/{n}/status", "voluntary_ctxt_switches:") for n in threads}

        daemon.wait_until("the first mail", lambda: model.first_seen)
        time.sleep(15)
        before = switches()
        time.sleep(options.idle_seconds)
        wake_ups = sum(count - before.get(thread, 0) for thread, count in switches().items())
        if daemon.child.poll() is not None:
            raise SystemExit(f"The daemon ended:\n{daemon.log.read_text()}")
        print("One folder in IDLE, from 15 s after a mail was judged, with no watchdog.\n")
        heading("Measure", "mailmoat")
        row(f"Wake-ups in {options.idle_seconds} s, all threads", wake_ups)
        row("Memory, all processes (PSS)", f"{pss_mib(pid):.1f} MiB")
