"""The two jobs for a file that holds functions: describe it, and call one of them."""

from __future__ import annotations

import contextlib
import functools
import importlib
import inspect
from collections.abc import Awaitable
from types import ModuleType

from ..context import Context, Later, Signal, Skip
from . import sources
from .values import RefusalError, to_json
from .wire import Message, Wire

SKIP_CODE = 99

_load = functools.cache(sources.load)


def describe(job: Message) -> Message:
    module = _load(job["source"], job["folder"])
    functions = {name: value for name, value in vars(module).items() if callable(value)}
    if any(inspect.iscoroutinefunction(function) for function in functions.values()):
        importlib.import_module("asyncio")
    return {"functions": {name: _arguments_for(module, name) is not None for name in functions}}


def call(job: Message, wire: Wire, signal: Signal) -> Message:
    module, name = _load(job["source"], job["folder"]), job["name"]
    function = getattr(module, name)
    context = Context(job["context"], functools.partial(_ask, wire, job["limits"]), signal)
    try:
        value = function() if _arguments_for(module, name) == 0 else function(context)
        if isinstance(value, Awaitable):
            value = importlib.import_module("asyncio").run(_awaited(value))
    except SystemExit as ending:
        if ending.code not in (None, 0, SKIP_CODE):
            raise
        value = Skip(f"It exited with code {SKIP_CODE}.") if ending.code else None
    try:
        return _result_of(value, job["limits"])
    except RefusalError as refusal:
        return {"kind": "refused", "reason": str(refusal)}


def _ask(wire: Wire, limits: Message, service: str, *args: object) -> object:
    if service != "fingerprint":
        return wire.ask(service, *args)
    [value] = args
    # Bytes may be far too many to send, and their hash says as much.
    if isinstance(value, (bytes, bytearray, memoryview)):
        value = {"sha256": importlib.import_module("hashlib").sha256(value).hexdigest()}
    return wire.ask(service, to_json(value, "The fingerprint", limits))


async def _awaited(value: Awaitable[object]) -> object:
    return await value


def _result_of(value: object, limits: Message) -> Message:
    if isinstance(value, Skip):
        return {"kind": "skipped", "reason": value.reason}
    if isinstance(value, Later):
        state = None if value.state is None else to_json(value.state, "The state", limits)
        fields = {"kind": "later", **vars(value), "state": state}
        return {name: field for name, field in fields.items() if field is not None}
    if value is None:
        return {"kind": "returned", "truthy": False}
    return {"kind": "returned", "json": to_json(value, "The output", limits), "truthy": bool(value)}


@functools.cache
def _arguments_for(module: ModuleType, name: str) -> int | None:
    """1 if the function can be given ctx, 0 if it takes nothing, and None if it needs more."""
    try:
        # A decorator may supply some of the arguments of the function that it wraps.
        signature = inspect.signature(getattr(module, name), follow_wrapped=False)
    except Exception:
        return 1
    for count in (1, 0):
        with contextlib.suppress(TypeError):
            signature.bind(*[None] * count)
            return count
    return None
