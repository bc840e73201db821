"""The fork server. It describes one file, and then forks for each connection to its socket."""

from __future__ import annotations

import contextlib
import importlib
import io
import logging
import os
import socket
import sys
from typing import NoReturn

from . import failures, sources
from .fork import flush_files, run_fork
from .forker import Forker
from .kinds import kind_of
from .memory import prepare_to_fork
from .watch_import import ImportWatch
from .wire import Message, Wire


def serve(token: str) -> None:
    # Node's channel to a child carries lines of JSON.
    channel = int(os.environ.pop("NODE_CHANNEL_FD"))
    os.environ.pop("NODE_CHANNEL_SERIALIZATION_MODE", None)
    os.set_inheritable(channel, False)
    os.set_blocking(channel, True)
    wire = Wire(channel)
    _set_up_for_tasks()
    _become_server(wire.receive(), wire, token, [])


def _become_server(job: Message, wire: Wire, token: str, inherited: list[io.IOBase]) -> NoReturn:
    """A fork may become one too, and so share all that its own server has imported."""
    address, output = job["socket"], os.dup(1)
    os.environ.update(job["variables"])
    description = _describe(job)
    files = flush_files(inherited)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(address)
    listener.listen(socket.SOMAXCONN)
    wire.finish(description, clean=True, output=output, token=token)
    os.close(output)
    prepare_to_fork()
    Forker(listener, wire.channel, lambda handover: run_fork(handover, address, files, _become_server)).serve()


def _set_up_for_tasks() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # This adds no handler, so a task's own call of logging.basicConfig still counts.
    logging.root.setLevel(logging.INFO)
    if logging.lastResort:
        logging.lastResort.setLevel(logging.NOTSET)
        logging.lastResort.setFormatter(logging.Formatter(logging.BASIC_FORMAT))
    if sys.prefix != sys.base_prefix:
        os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])


def _describe(job: Message) -> Message:
    kind = kind_of(job)
    sources.prepare(job["source"], job["folder"], job.get("pinned"))
    watch = ImportWatch()
    try:
        found = _import_libraries(job["only"]) if "only" in job else kind.describe(job)
    except BaseException as error:
        found = {"failure": failures.report(error, job["folder"])}
        if isinstance(error, ModuleNotFoundError) and error.name:
            sources.note_missing(error.name)
    return {**watch.findings(), **found}


def _import_libraries(names: list[str]) -> Message:
    for name in names:
        # One that needs the user's file to come first is left to each fork.
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    return {"unshareable": "imports the project's files"} if sources.compiled else {}
