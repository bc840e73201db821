"""The rule for JSON that comes from a task: it arrives as it was written, or it is refused."""

from __future__ import annotations

import dataclasses
import datetime
import decimal
import json
import math
import sys
from collections.abc import Awaitable, Iterator
from typing import Any

from .wire import Message

LARGEST_EXACT = 2**53 - 1
ADVICE: list[tuple[Any, str]] = [
    ((datetime.date, datetime.time), "Use .isoformat()."),
    (decimal.Decimal, "Wrap it in str() or float()."),
    ((set, frozenset, range, Iterator), "Use a list."),
    ((bytes, bytearray), "Use text, or the name of a file."),
    (BaseException, "Raise it, or use its message."),
    (Awaitable, "Await it."),
    (tuple, "Use ._asdict(), which keeps its names."),
]


class RefusalError(Exception):
    """Its message is the whole reason of the try."""


def to_json(value: object, what: str, limits: Message) -> str:
    path: list[str | int] = []
    holders: list[int] = []
    least_bytes = 0

    def refuse(misfit: str) -> RefusalError:
        return RefusalError(f"{what} holds{f', at {_path_text(path)},' if path else ''} {misfit}")

    def plain(item: Any) -> Any:
        nonlocal least_bytes
        # A huge value is refused before all of it is written out, which could take more memory than there is.
        least_bytes += len(item) if isinstance(item, str) else 1
        if least_bytes > limits["bytes"]:
            raise RefusalError(
                f"{what} is past the limit of {limits['bytes']:,} bytes for any value. "
                "Write data with ctx.publish, and return its target."
            )
        if item is None or isinstance(item, (str, bool)):
            return item
        if isinstance(item, int):
            if abs(item) > LARGEST_EXACT:
                raise refuse("an integer that is too large to keep exactly. Wrap it in str().")
            return item
        if isinstance(item, float):
            if not math.isfinite(item):
                raise refuse(f"{json.dumps(item)}, which JSON cannot hold. Use None.")
            return item
        if _is_numpy_number(item):
            return plain(item.item())
        if isinstance(item, (dict, list, tuple)) and not hasattr(item, "_fields"):
            return plain_container(item)
        raise refuse(f"{_kind_of(item)}, which JSON cannot hold. {_advice_for(item)}")

    def plain_container(item: Any) -> object:
        if id(item) in holders:
            raise refuse("itself, which JSON cannot hold. Leave that part out.")
        if len(holders) >= limits["depth"]:
            raise RefusalError(f"{what} is nested more than {limits['depth']} levels deep, which is the limit.")
        holders.append(id(item))
        if isinstance(item, dict):
            copy: object = {key: plain_at(as_key(key), inner) for key, inner in item.items()}
        else:
            copy = [plain_at(at, inner) for at, inner in enumerate(item)]
        holders.pop()
        return copy

    def as_key(key: object) -> str:
        if isinstance(key, str):
            return key
        raise refuse(f"the key {key!r}, which is no string, and JSON has no other keys. Wrap it in str().")

    def plain_at(step: str | int, item: object) -> object:
        path.append(step)
        copy = plain(item)
        path.pop()
        return copy

    return json.dumps(plain(value), separators=(",", ":"), ensure_ascii=False)


def _is_numpy_number(item: Any) -> bool:
    """Such as the sum of a column, which loses nothing as a number of Python's own."""
    numpy = sys.modules.get("numpy")
    if numpy is None or not isinstance(item, numpy.generic):
        return False
    return item.dtype.kind in "biuf" and item.dtype.itemsize <= 8


def _kind_of(item: object) -> str:
    name = type(item).__name__
    return f"{'an' if name[0] in 'aeioAEIO' else 'a'} {name}"


def _advice_for(item: object) -> str:
    if dataclasses.is_dataclass(item):
        return "Use dataclasses.asdict()."
    usual = "Use text, numbers, lists and dicts, or write it with ctx.publish."
    return next((advice for kinds, advice in ADVICE if isinstance(item, kinds)), usual)


def _path_text(path: list[str | int]) -> str:
    """`orders[2].id`"""
    steps = (
        f".{step}" if isinstance(step, str) and step.isidentifier() else f"[{json.dumps(step, ensure_ascii=False)}]"
        for step in path
    )
    return "".join(steps).removeprefix(".")
