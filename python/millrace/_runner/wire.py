"""The messages of `src/runner/wire/protocol.ts`, each of which is one line of JSON."""

from __future__ import annotations

import contextlib
import json
import os
import sys
import threading
from typing import Any

from ..context import ContextError

Message = dict[str, Any]


def _plain(value: object) -> str:
    if isinstance(value, os.PathLike):
        return str(os.fspath(value))
    raise ContextError(f"ctx cannot be given a {type(value).__name__}.")


_encode = json.JSONEncoder(allow_nan=False, default=_plain).encode


def line_of(message: Message) -> bytes:
    return f"{_encode(message)}\n".encode()


class Wire:
    def __init__(self, channel: int) -> None:
        self.channel = channel
        self._lines = open(channel, "rb", closefd=False)  # noqa: SIM115
        self._owner = os.getpid()
        self._sending = threading.Lock()
        self._turn = threading.Condition()
        self._is_being_read = False
        self._asks = 0
        self._replies: dict[int, Message] = {}

    def is_ours(self) -> bool:
        """False in a process that users' code has forked."""
        return os.getpid() == self._owner

    def receive(self) -> Message:
        line = self._lines.readline()
        if not line:
            os._exit(1)
        return json.loads(line)

    def send(self, message: Message) -> None:
        with self._sending:
            _write(self.channel, line_of(message))

    def ask(self, service: str, *args: object) -> Any:
        if not self.is_ours():
            raise ContextError("ctx works only in the task's own process. Pass other processes the values they need.")
        with self._turn:
            ask = self._asks = self._asks + 1
        self.send({"type": "ask", "ask": ask, "service": service, "args": args})
        reply = self._reply_to(ask)
        if "error" in reply:
            raise ContextError(reply["error"])
        return reply.get("value")

    def _reply_to(self, ask: int) -> Message:
        """Threads may ask at once. One of them reads for all."""
        while True:
            with self._turn:
                self._turn.wait_for(lambda: ask in self._replies or not self._is_being_read)
                if ask in self._replies:
                    return self._replies.pop(ask)
                self._is_being_read = True
            try:
                message = self.receive()
                if message["type"] == "reply":
                    self._replies[message["ask"]] = message
            finally:
                with self._turn:
                    self._is_being_read = False
                    self._turn.notify_all()

    def finish(self, result: Message, *, clean: bool, output: int, token: str) -> None:
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(Exception):
                stream.flush()
        _write(output, f"\0{token}\0".encode())
        self.send({"type": "done", "result": result, "clean": clean})


def _write(descriptor: int, data: bytes) -> None:
    left = memoryview(data)
    while left:
        left = left[os.write(descriptor, left) :]
