import argparse
import os
import platform
import random
import re
import subprocess
from pathlib import Path

from benchmark import daemon, learning, peer, scaling

SECTIONS = {
    "peer": peer.compare,
    "latency": daemon.latency,
    "idle": daemon.idle,
    "commands": scaling.commands,
    "history": learning.history,
    "sizes": scaling.sizes,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", usage="see scripts/bench --help")
    parser.add_argument("binary")
    parser.add_argument("sections", nargs="*")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--alerts", type=int, default=100)
    parser.add_argument("--idle-seconds", type=int, default=60)
    parser.add_argument("--mails", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=random.randrange(1_000_000))
    parser.add_argument("--bodies", type=Path)
    options = parser.parse_intermixed_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no section is called {', '.join(unknown)}; there are {', '.join(SECTIONS)}")

    random.seed(options.seed)
    processor = re.search(r"^(?:model name|Model)\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    print(subprocess.check_output([options.binary, "--version"], text=True).strip())
    print(f"{processor[1] if processor else platform.machine()}, {len(os.sched_getaffinity(0))} cores, ", end="")
    print(f"load {os.getloadavg()[0]:.1f} at the start, seed {options.seed}")
    for name in options.sections or SECTIONS:
        print(f"\n## {name}\n")
        SECTIONS[name](options)


main()
