"""Runs a deferred task's trigger until it fires, or until it would only sleep."""

from __future__ import annotations

import asyncio
import contextlib
import json
import traceback
from typing import Any
from unittest import mock

from ..wire import Message
from . import files
from .internals import airflow
from .supervisor import as_text

_left_behind: list[object] = []


def run(job: Message) -> Message:
    # Its class may be declared in the file.
    files.load(job["source"])
    # Many a trigger stops its remote job when it is cancelled, so the loop is never closed: the process just ends.
    loop = asyncio.new_event_loop()
    _left_behind.append(loop)
    try:
        return loop.run_until_complete(_first_event(job))
    except Exception:
        return {"traceback": traceback.format_exc().splitlines()}


async def _first_event(job: Message) -> Message:
    serialization = airflow("serialization")
    trigger = airflow("import_string")(job["class"])(**serialization.deserialize(json.loads(job["arguments"])))
    trigger.task_instance = airflow("models").TaskInstance(**job["instance"], id=job["id"], dag_version_id=job["id"])
    ending: asyncio.Future[Message] = asyncio.get_running_loop().create_future()
    really_sleep, skips = asyncio.sleep, job["sleepsToSkip"]

    async def sleep(seconds: float, result: Any = None) -> Any:
        nonlocal skips
        if seconds < job["shortestSleep"] or asyncio.current_task() is not watching:
            return await really_sleep(seconds, result)
        if skips == 0:
            ending.set_result({"sleeps": seconds})
            await asyncio.Event().wait()
        skips -= 1
        return result

    async def watch() -> Message:
        async for event in trigger.run():
            if hasattr(event, "task_instance_state"):
                xcoms = {key: as_text(value) for key, value in (event.xcoms or {}).items()}
                return {"ends": event.task_instance_state.value, "xcoms": xcoms}
            return {"event": as_text(serialization.serialize(event.payload))}
        raise RuntimeError("The trigger ended without an event.")

    with mock.patch.object(asyncio, "sleep", sleep):
        watching = asyncio.create_task(watch())
        await asyncio.wait([watching, ending], timeout=job["seconds"], return_when=asyncio.FIRST_COMPLETED)
    if not watching.done():
        _left_behind.append(watching)
        return ending.result() if ending.done() else {"sleeps": 0}
    with contextlib.suppress(Exception):
        await trigger.cleanup()
    return watching.result()
