"""Passes on the messages of the interpreter that `@task.virtualenv` or `@task.external_python` starts."""

from __future__ import annotations

import os
import socket
import threading
import traceback
from typing import Any

from .internals import airflow


def open_for(task: Any) -> None:
    """If Airflow is installed there, it connects to the supervisor before it calls the function."""
    kind = task.operator_class if task.is_mapped else type(task)
    if not any(one.__name__ == "_BasePythonVirtualenvOperator" for one in kind.__mro__):
        return
    ours, theirs = socket.socketpair()
    ours.setblocking(True)
    theirs.set_inheritable(True)
    os.environ["__AIRFLOW_SUPERVISOR_FD"] = str(theirs.detach())
    threading.Thread(target=_serve, args=(ours,), daemon=True).start()


def _serve(channel: socket.socket) -> None:
    comms = airflow("comms")
    frames, messages = airflow("FrameDecoder")(airflow("RequestFrame")), airflow("TypeAdapter")(comms.ToSupervisor)
    with channel, channel.makefile("rb") as stream:
        while length := int.from_bytes(stream.read(4), "big"):
            request = frames.decode(stream.read(length))
            if request.body["type"] == "ResendLoggingFD":
                frame = airflow("ResponseFrame")(request.id, comms.SentFDs(fds=[1]).model_dump())
                socket.send_fds(channel, [frame.as_bytes()], [1])
                continue
            try:
                reply = airflow("task_runner").SUPERVISOR_COMMS.send(messages.validate_python(request.body))
                answer = {"body": reply and reply.model_dump()}
            except Exception:
                answer = {"error": comms.ErrorResponse(detail={"message": traceback.format_exc(0)}).model_dump()}
            channel.sendall(airflow("ResponseFrame")(request.id, **answer).as_bytes())
