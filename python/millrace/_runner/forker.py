"""Gives each connection a fork of its own, and tells the connection how that fork ended."""

from __future__ import annotations

import contextlib
import os
import select
import signal
import socket
from collections.abc import Callable
from typing import NoReturn

from .wire import line_of


class Forker:
    """It forks one process ahead, so that a try does not wait for that."""

    def __init__(self, listener: socket.socket, channel: int, run: Callable[[socket.socket], NoReturn]) -> None:
        self._listener, self._channel, self._run = listener, channel, run
        self._connections: dict[int, int] = {}
        self._exits, self._wake = os.pipe()
        os.set_blocking(self._wake, False)
        self._users_wake = signal.set_wakeup_fd(self._wake, warn_on_full_buffer=False)
        self._users_handler = signal.signal(signal.SIGCHLD, lambda *_: None)

    def serve(self) -> NoReturn:
        spare, handover = self._fork()
        while True:
            ready, _, _ = select.select([self._listener, self._exits, self._channel], [], [])
            if self._channel in ready:
                os._exit(0)
            if self._listener in ready:
                connection = self._listener.accept()[0].detach()
                try:
                    with handover:
                        socket.send_fds(handover, [b"."], [connection])
                    self._connections[spare] = connection
                except OSError:
                    # The spare was killed. The try is lost, and is sent again.
                    os.close(connection)
                spare, handover = self._fork()
            if self._exits in ready:
                os.read(self._exits, 4096)
                with contextlib.suppress(ChildProcessError):
                    self._report_exits()

    def _fork(self) -> tuple[int, socket.socket]:
        ours, theirs = socket.socketpair()
        pid = os.fork()
        if pid == 0:
            signal.set_wakeup_fd(self._users_wake)
            signal.signal(signal.SIGCHLD, self._users_handler)
            own = (ours.detach(), self._listener.detach(), self._exits, self._wake, self._channel)
            for descriptor in (*own, *self._connections.values()):
                os.close(descriptor)
            self._run(theirs)
        theirs.close()
        return pid, ours

    def _report_exits(self) -> None:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            connection = self._connections.pop(ended[0], None)
            if connection is None:
                continue
            # Its reader may be gone, or stuck. A fork that was killed may have left half a line.
            with contextlib.suppress(OSError):
                os.set_blocking(connection, False)
                os.write(connection, b"\n" + line_of({"type": "exited", "status": os.waitstatus_to_exitcode(ended[1])}))
            os.close(connection)
