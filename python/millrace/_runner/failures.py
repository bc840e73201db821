"""Points an exception at the user's own code."""

from __future__ import annotations

import os
import sys
import traceback

from .sources import RUNNER, is_own
from .wire import Message


def report(error: BaseException, folder: str) -> Message:
    """Prints the traceback, and gives the exception's words with the innermost of the user's lines."""
    # The task may have closed or replaced sys.stderr.
    with open(2, "w", encoding="utf-8", errors="backslashreplace", closefd=False) as log:
        log.writelines(_told(error).format())
    return describe(error, folder)


def _told(error: BaseException) -> traceback.TracebackException:
    told = traceback.TracebackException.from_exception(error)
    told.stack[:] = [frame for frame in told.stack if not _is_machinery(frame.filename)]
    return told


def describe(error: BaseException, folder: str) -> Message:
    told = _told(error)
    places = [(frame.filename, frame.lineno) for frame in told.stack]
    words = str(told)
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
        words = error.msg
    failure: Message = {"message": ": ".join(filter(None, [type(error).__name__, words]))}
    for file, line in places:
        if is_own(file) and os.path.isabs(file):
            failure.update(file=os.path.relpath(file, folder), line=line or None)
    if isinstance(error, ModuleNotFoundError):
        failure["message"] += f". The interpreter is {sys.executable}."
    return failure


def _is_machinery(file: str) -> bool:
    return file.startswith((RUNNER, "<frozen importlib")) or file.endswith("/importlib/__init__.py")
