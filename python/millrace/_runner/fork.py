"""One try, in a fork of the server."""

from __future__ import annotations

import atexit
import contextlib
import gc
import io
import os
import resource
import signal
import socket
import sys
import threading
import traceback
from collections.abc import Callable
from typing import NoReturn

from ..context import Signal
from . import failures
from .kinds import kind_of
from .watch_import import has_children
from .wire import Message, Wire

# Linux's limit on file locks, which carries the marks of `src/runner/spawn/spawn-marked.ts`.
RLIMIT_LOCKS = 10

Serve = Callable[[Message, Wire, str, list[io.IOBase]], NoReturn]


class Stopped(KeyboardInterrupt):
    """Raised in a task that must stop, so that its `finally` and `with` blocks run. `except Exception` passes it."""


def run_fork(handover: socket.socket, address: str, inherited: list[io.IOBase], serve: Serve) -> NoReturn:
    code = 1
    try:
        _run(handover, f"{address}.{os.getpid()}", inherited, serve)
        code = 0
    except BaseException:
        traceback.print_exc()
    finally:
        # Tearing down all that the server imported would take longer than many a task.
        os._exit(code)


def _run(handover: socket.socket, pipe: str, inherited: list[io.IOBase], serve: Serve) -> None:
    os.setpgid(0, 0)
    os.mkfifo(pipe)
    # Opened for reading too, it does not wait for its reader.
    output = os.open(pipe, os.O_RDWR)
    os.dup2(output, 1)
    os.dup2(output, 2)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()
    stop = _listen_for_stop()
    wire = _await_wire(handover)
    opening = wire.receive()
    _take_marks(opening["mark"], opening.get("guardMark"))
    wire.send({"type": "forked", "pid": os.getpid(), "output": pipe})
    job = wire.receive()
    if job["type"] == "describe":
        os.close(output)
        serve(job, wire, opening["token"], inherited)
    result = _call(job, wire, stop)
    if wire.is_ours():
        _end_as_a_script_does(inherited)
        wire.finish(result, clean=not _has_started_processes(), output=output, token=opening["token"])


def _await_wire(handover: socket.socket) -> Wire:
    with handover:
        # A task's default timeout for sockets is not meant for these.
        handover.setblocking(True)
        [connection] = socket.recv_fds(handover, 1, 1)[1]
    os.set_inheritable(connection, False)
    os.set_blocking(connection, True)
    return Wire(connection)


def _take_marks(mark: str, guard_mark: str | None) -> None:
    if sys.platform == "linux":
        with contextlib.suppress(ValueError, OSError):
            hard = int(guard_mark) if guard_mark else resource.getrlimit(RLIMIT_LOCKS)[1]
            resource.setrlimit(RLIMIT_LOCKS, (int(mark), hard))


def _listen_for_stop() -> Signal:
    stop = Signal()

    def hear(*_: object) -> None:
        stop.event.set()
        if not stop.is_watched:
            raise Stopped("The task was told to stop.")

    if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
        signal.signal(signal.SIGTERM, hear)
        # A pool of processes ends its workers with this signal.
        os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))
    return stop


def _call(job: Message, wire: Wire, stop: Signal) -> Message:
    try:
        return kind_of(job).call(job, wire, stop)
    except BaseException as error:
        if isinstance(error, SystemExit) and not wire.is_ours():
            os._exit(error.code if isinstance(error.code, int) else int(error.code is not None))
        return {"kind": "raised", **failures.report(error, job["folder"])}


def _end_as_a_script_does(inherited: list[io.IOBase]) -> None:
    """Waits for threads, calls what `atexit` holds, and writes out the files that the task has left open."""
    threading._shutdown()  # pyright: ignore[reportAttributeAccessIssue]
    atexit._run_exitfuncs()
    flush_files(inherited)


def flush_files(frozen: list[io.IOBase]) -> list[io.IOBase]:
    """Gives the files too, as the collector lists none that was opened before `gc.freeze`."""
    kinds = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)
    files = frozen + [made for made in gc.get_objects() if type(made) in kinds]
    for file in files:
        with contextlib.suppress(ValueError):
            file.flush()
    return files


def _has_started_processes() -> bool:
    """One that has ended may have left another running."""
    return has_children() or resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss > 0
