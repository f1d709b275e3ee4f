"""What the demo and the benchmark do inside scripts/lab: deliver mail, write a config, read a mailbox."""

import os
import smtplib
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

REPO = Path(__file__).resolve().parent.parent
LAB = Path(os.environ["LAB"])
HOST = "mx.home.test"
OWNER, BOT, PASSWORD = "owner@home.test", "bot@home.test", "labpass"
SENDER_IP = "192.0.2.10"


def publish(records: Path) -> None:
    subprocess.run([REPO / "scripts/lab", "--publish", records], check=True)


def deliver(mail_from: str, to: str, raw: bytes) -> None:
    """Hands a mail to Postfix, as a server on the internet would."""
    with smtplib.SMTP(HOST, 25, "out.sender.test", source_address=(SENDER_IP, 0)) as smtp:
        smtp.sendmail(mail_from, [to], raw.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))


def maildir(user: str) -> Path:
    return LAB / "mail" / user.split("@")[0] / "Maildir"


def write_config(folder: Path, watched: str, more: str) -> Path:
    """`more` follows the [[account]] table, so it may start with keys for that."""
    login = f'password_file = "{LAB}/password"\nca_file = "{LAB}/ca.pem"'
    folder.mkdir(exist_ok=True)
    config = folder / "config.toml"
    config.write_text(f"""state_dir = "state"
[dns]
server = "127.0.0.1:53"
[smtp]
url = "smtps://{HOST}:465"
from = "{BOT}"
{login}
[[account]]
address = "{watched}"
provider = "postfix"
imap = "imaps://{HOST}:993"
mx = ["{HOST}"]
{login}
{more}""")
    return config


def model_table(port: int, name: str) -> str:
    return f'[model]\nkind = "openai"\nurl = "http://127.0.0.1:{port}/v1"\nname = "{name}"\n'


class Process:
    def __init__(self, child: subprocess.Popen[bytes], log: Path) -> None:
        self.child, self.log = child, log

    def wait_until(self, what: str, done: Callable[[], object], seconds: float = 120, pause: float = 0.05) -> None:
        """Gives up, with the end of the log, if the process ends first or the time runs out."""
        deadline = time.monotonic() + seconds
        while not done():
            if self.child.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"Gave up waiting for {what}. The log ends:\n{self.log.read_text(errors='replace')[-3000:]}")
            time.sleep(pause)


@contextmanager
def running(command: Sequence[str | Path], log: Path, env: Mapping[str, str] | None = None) -> Iterator[Process]:
    with log.open("wb") as output:
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=env)
    try:
        yield Process(child, log)
    finally:
        child.terminate()
        try:
            child.wait(10)
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()
