"""The kinds of file that a server can hold, by the `holds` of a job. Each is a module with `describe` and `call`."""

from __future__ import annotations

import functools
import importlib
from typing import Protocol, cast

from ..context import Signal
from .wire import Message, Wire


class Kind(Protocol):
    def describe(self, job: Message) -> Message:
        """Runs in the server, which keeps what it imports."""
        ...

    def call(self, job: Message, wire: Wire, signal: Signal) -> Message:
        """Runs in a fork. It must work too if `describe` has not run."""
        ...


def kind_of(job: Message) -> Kind:
    return _module_for(job["holds"])


@functools.cache
def _module_for(holds: str) -> Kind:
    return cast(Kind, importlib.import_module(f"{__package__}.{holds}"))
