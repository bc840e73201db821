"""The `ctx` of a Python task. It decides nothing: each method asks the context that a TypeScript task has."""

from __future__ import annotations

import json
import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple, overload

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_MILLISECOND = timedelta(milliseconds=1)


class ContextError(RuntimeError):
    """Millrace refused what was asked of `ctx`, such as a secret that does not exist."""


class Interval(NamedTuple):
    """Both are in UTC. `start` is in the interval and `end` is not."""

    start: datetime
    end: datetime


class Update(NamedTuple):
    """A partition that has a new version. One of an external dataset has no interval."""

    dataset: str
    date: str
    interval: Interval | None


@dataclass(frozen=True)
class Skip:
    """What `ctx.skip` gives. Return it."""

    reason: str


@dataclass(frozen=True)
class Later:
    """What `ctx.later` and `ctx.throttled` give. Return it."""

    state: object = None
    at: float | None = None
    cause: str | None = None
    reason: str | None = None


class Signal:
    """Tells of a timeout, a clear or a cancel, two seconds before the process is killed."""

    def __init__(self) -> None:
        self.event = threading.Event()
        self.is_watched = False

    @property
    def aborted(self) -> bool:
        """Whether the task should stop."""
        return self.wait(0)

    def wait(self, seconds: float | None = None) -> bool:
        """Waits until the task should stop, or for so long, and says whether it should."""
        self.is_watched = True
        return self.event.is_set() if seconds == 0 else self.event.wait(seconds)


class Publication:
    """What `ctx.publish(target)` gives. Use it in a `with`, which gives the path to write."""

    target: str
    """After the `with`, the target that was written. For a shadow task it is under `_shadow/`."""

    def __init__(self, ask: Callable[..., Any], target: str) -> None:
        self._ask = ask
        self._path: str = ask("stage", target)
        self.target = target

    def __enter__(self) -> str:
        self._ask("begin", self._path)
        return self._path

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if error is None:
            self.target = self._ask("publish", self.target, self._path)


class Spot:
    """Zones by their spot prices, for a cluster of your own."""

    def __init__(self, ask: Callable[..., Any]) -> None:
        self._ask = ask

    def rank(self, cluster: dict[str, Any]) -> list[dict[str, Any]]:
        """Cheapest first. Raises if prices cannot be had."""
        return self._ask("rank", cluster)

    def ran_short(self, place: dict[str, Any]) -> None:
        """Says that a zone had no room, which drops it down the ranking for half an hour, for every task."""
        self._ask("ranShort", place)


class Context:
    """What a task is handed."""

    dag: str
    task: str
    run: str
    try_number: int
    """Counts from 1, and goes on counting after a clear. It is `try` in TypeScript, which Python reserves."""
    interval: Interval | None
    """`None` in a DAG with no schedule."""
    date: str
    """The interval's date as `YYYY-MM-DD`; with no schedule, the date on which the run was made."""
    key: str
    """Unique to the interval and safe in a path: its start in UTC, such as `20230919T2130Z`, or the run's id."""
    conf: dict[str, Any]
    """The JSON object that the request gave, with the defaults of the DAG's schema."""
    item: Any
    """Under `each`, the entry of the list that this try is for. Otherwise `None`."""
    index: int
    """The position of `item`, counted from 0."""
    updates: list[Update]
    """In a DAG that is scheduled on datasets, the updates that started the run."""
    shadow: bool
    state: Any
    """What this try last saved with `later`."""
    signal: Signal
    spot: Spot

    def __init__(self, facts: dict[str, Any], ask: Callable[..., Any], signal: Signal) -> None:
        self._ask = ask
        span = facts.get("interval")
        self.__dict__.update({"item": None, "state": None, **facts})
        self.try_number = facts["try"]
        self.interval = _interval(span) if span else None
        self.updates = [
            Update(one["dataset"], one["date"], _interval(one["interval"]) if one["interval"] else None)
            for one in facts.get("updates", [])
        ]
        self.signal = signal
        self.spot = Spot(ask)

    def output(self, task: str) -> Any:
        """An ancestor's output, by its id. Raises if that task has not succeeded."""
        return json.loads(self._ask("output", task))

    def secret(self, name: str) -> str:
        """A secret. It is masked in logs and errors, and an output that holds it fails the try."""
        return self._ask("secret", name)

    def connection(self, name: str) -> dict[str, Any]:
        """The settings of a connection in the config."""
        return self._ask("connection", name)

    @overload
    def publish(self, target: str) -> Publication: ...
    @overload
    def publish(self, target: str, write: Callable[[str], object]) -> str: ...
    def publish(self, target: str, write: Callable[[str], object] | None = None) -> Publication | str:
        """Has one file written at a temporary path, which then replaces `target` atomically.

        Write `with ctx.publish(target) as path:`. Or pass a function that writes to a path, and get the target.
        """
        publication = Publication(self._ask, target)
        if write is None:
            return publication
        with publication as path:
            write(path)
        return publication.target

    def fetch(self, target: str) -> str | None:
        """A local path from which to read what was published at `target`, if anything was."""
        return self._ask("fetch", target)

    def fingerprint(self, value: object) -> None:
        """Says what the task has made, as JSON or bytes: a total, a checksum or the data itself.

        If a later success gives the same, nothing that was made from this one becomes stale.
        """
        self._ask("fingerprint", value)

    def skip(self, reason: str = "") -> Skip:
        """`return ctx.skip(reason)` ends the task as skipped."""
        return Skip(str(reason))

    def later(self, when: datetime | timedelta | str | None = None, state: object = None, *, reason: str = "") -> Later:
        """`return ctx.later(when, state)` frees the slot.

        The same try is called again at that time or after that duration, such as `"5m"`, and finds `state`, which
        is JSON, in `ctx.state`. Meanwhile `millrace why` gives the `reason`.
        """
        return Later(state, reason=reason, **self._ask("later", _when(when)))

    def throttled(self, retry_after: datetime | timedelta | str | float | None = None, state: object = None) -> Later:
        """As `later`, for a service that answered "429, retry after". The task's pools grant nothing until then."""
        return Later(state, **self._ask("throttled", _when(retry_after)))

    def waiting_for(self, what: str) -> None:
        """Says what a sensor still lacks: `return ctx.waiting_for("the export")` is "not yet"."""
        self._ask("waitingFor", str(what))

    def now(self) -> datetime:
        """The engine's clock, which is virtual in tests."""
        return _time(self._ask("now"))

    def sleep(self, duration: timedelta | str) -> None:
        """Waits on the engine's clock. The task keeps its slot."""
        self._ask("sleep", _when(duration))


def _time(instant: float) -> datetime:
    return _EPOCH + instant * _MILLISECOND


def _interval(span: dict[str, float]) -> Interval:
    return Interval(_time(span["start"]), _time(span["end"]))


def _when(when: object) -> object:
    if isinstance(when, timedelta):
        return f"{max(when // _MILLISECOND, 0)}ms"
    if not isinstance(when, datetime):
        return when
    if when.utcoffset() is None:
        raise ContextError("A datetime with no zone could mean any time. Give it a tzinfo, or count from ctx.now().")
    return {"instant": (when - _EPOCH) // _MILLISECOND}
