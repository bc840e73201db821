"""Learns what an import rests on, and whether forks may share what it has made."""

from __future__ import annotations

import _thread
import contextlib
import fcntl
import os
import signal
import stat
import sys
import time
import warnings
from typing import Any

from . import sources
from .wire import Message

# Forks would all draw the same numbers from one generator, or else lose the seed.
RANDOM_NAMES = {"seed", "default_rng", "RandomState", "Random"}
# Arrow's allocator restarts this thread after a fork.
HARMLESS_THREADS = {"jemalloc_bg_thd\n"}


class ImportWatch:
    """Make it just before the import, and call `findings` just after."""

    def __init__(self) -> None:
        self._modules = set(sys.modules)
        self._descriptors = _descriptors()
        self._environment = dict(os.environ)
        self._read: set[str] = set()
        self._made_temporary = False
        self._is_watching = True
        sys.addaudithook(self._hear)

    def _hear(self, event: str, args: tuple[Any, ...]) -> None:
        if not self._is_watching:
            return
        if event == "open" and not isinstance(args[0], int) and args[2] & os.O_ACCMODE == os.O_RDONLY:
            self._read.add(os.path.abspath(os.fsdecode(args[0])))
        self._made_temporary |= event in ("tempfile.mkdtemp", "tempfile.mkstemp")

    def findings(self) -> Message:
        self._is_watching = False
        read = [
            file for file in self._read if sources.is_own(file) and not file.startswith(("/proc/", "/sys/", "/dev/"))
        ]
        return {
            "inputs": list(sources.compiled),
            # Installing a package changes its folder.
            "watched": read + [folder for folder in sys.path if folder.endswith("-packages")],
            "unshareable": self._why_unshareable(),
            # A library may read a variable as it is imported, so it must not come before the file that sets one.
            "libraries": self._libraries() if os.environ == self._environment else [],
        }

    def _libraries(self) -> list[str]:
        new = {name: module for name, module in list(sys.modules.items()) if name not in self._modules}
        files = {name: getattr(module, "__file__", None) for name, module in new.items() if "." not in name}
        return [name for name, file in files.items() if file and not sources.is_own(file)]

    def _why_unshareable(self) -> str | None:
        if _thread._count() > 0:
            return "starts a thread"
        if has_children():
            return "starts a process"
        if any(_has_position(descriptor) for descriptor in _descriptors() - self._descriptors):
            return "keeps a connection or a file open"
        if self._made_temporary:
            return "makes a temporary file"
        if any(code and RANDOM_NAMES.intersection(code.co_names) for code in sources.compiled.values()):
            return "sets up random numbers"
        return "starts a thread" if _keeps_native_threads() else None


def has_children() -> bool:
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return False
    return True


def _descriptors() -> set[int]:
    found: set[int] = set()
    for descriptor in map(int, os.listdir("/dev/fd")):
        # One of them was the listing's own.
        with contextlib.suppress(OSError):
            os.fstat(descriptor)
            found.add(descriptor)
    return found


def _has_position(descriptor: int) -> bool:
    """Processes can share a device, and a log that they append to. In anything else they would disturb each other."""
    return not (stat.S_ISCHR(os.fstat(descriptor).st_mode) or fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_APPEND)


def _keeps_native_threads() -> bool:
    """A library that is ready for a fork, such as numpy's OpenBLAS, ends its threads when one comes."""
    if not _has_native_threads():
        return False
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        trial = os.fork()
    os.kill(trial or os.getpid(), signal.SIGKILL)
    os.waitpid(trial, 0)
    # A thread that has ended stays listed for a moment.
    for _ in range(20):
        if not _has_native_threads():
            return False
        time.sleep(0.005)
    return True


def _has_native_threads() -> bool:
    """Only Linux lists them."""
    names: list[str] = []
    for thread in os.listdir("/proc/self/task") if sys.platform == "linux" else ():
        with contextlib.suppress(OSError), open(f"/proc/self/task/{thread}/comm", errors="replace") as name:
            names.append(name.read())
    return sum(name not in HARMLESS_THREADS for name in names) > 1
