"""The instant model, readings from /proc, and tables."""

import json
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import labclient as lab
from benchmark import corpus


class InstantModel(ThreadingHTTPServer):
    """An OpenAI-compatible server that gives one reply at once, and notes when it first saw each mail."""

    request_queue_size = 128

    def __init__(self, channel: str = "summary") -> None:
        super().__init__(("127.0.0.1", 0), Answer)
        self.reply = json.dumps({"channel": channel, "category": "other", "text": "News about the garden."})
        self.first_seen: dict[bytes, float] = {}
        self.request_sizes: list[int] = []
        threading.Thread(target=self.serve_forever, args=(None,), daemon=True).start()

    def table(self) -> str:
        return lab.model_table(self.server_port, "instant")

    def handle_error(self, request: object, client_address: object) -> None:
        """A client that is stopped at the end of a run leaves in mid-call."""


class Answer(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: InstantModel

    def do_GET(self) -> None:
        self.answer(404, "application/json", "{}")

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.request_sizes.append(len(body))
        for mark in corpus.MARK.findall(body):
            self.server.first_seen.setdefault(mark, time.monotonic())
        streamed = json.loads(body).get("stream")
        message = {"role": "assistant", "content": self.server.reply}
        choice = {"index": 0, "finish_reason": "stop", "delta" if streamed else "message": message}
        usage = {"prompt_tokens": len(body) // 4, "completion_tokens": 20, "total_tokens": len(body) // 4 + 20}
        reply = json.dumps({"id": "1", "model": "instant", "choices": [choice], "usage": usage})
        if streamed:
            self.answer(200, "text/event-stream", f"data: {reply}\n\ndata: [DONE]\n\n")
        else:
            self.answer(200, "application/json", reply)

    def answer(self, status: int, kind: str, body: str) -> None:
        self.wfile.write(
            f"HTTP/1.1 {status} -\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )


def scratch() -> Path:
    return Path(tempfile.mkdtemp(dir=lab.LAB))


def mailmoat(binary: str, folder: str, more: str) -> list[str | Path]:
    """The start of a command line, with empty state and a config that watches one of the bot's folders."""
    return [binary, "--config", lab.write_config(scratch(), lab.BOT, f'folders = ["{folder}"]\n{more}')]


def has_own_program(pid: str) -> bool:
    """Between vfork and exec, a child reports all its parent's memory as its own."""
    forked_without_exec = 0x40
    with suppress(OSError):
        flags = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[6]
        return not int(flags) & forked_without_exec
    return False


def family(pid: int) -> Iterator[Path]:
    """The /proc folders of a process and all below it."""
    yield Path(f"/proc/{pid}")
    with suppress(OSError):
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                if has_own_program(child):
                    yield from family(int(child))


def total(pid: int, files: str, *keys: str) -> int:
    """Adds up the lines with these keys, over the matching files of a process and all below it."""
    found = 0
    for process in family(pid):
        with suppress(OSError):
            lines = (line.split() for file in process.glob(files) for line in file.read_text().splitlines())
            found += sum(int(words[1]) for words in lines if words and words[0] in keys)
    return found


def pss_mib(pid: int) -> float:
    return total(pid, "smaps_rollup", "Pss:") / 1024


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |")


def heading(*cells: str) -> None:
    row(*cells)
    print("|---" * len(cells) + "|")
