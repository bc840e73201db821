"""Describes the DAGs of a file as plain data. The job names the attributes that it wants."""

from __future__ import annotations

import datetime
import enum
import inspect
import math
import os
import sys
from collections.abc import Mapping
from typing import Any

from ..watch_import import ImportWatch
from ..wire import Message
from . import files
from .internals import airflow
from .supervisor import sends_our_mail


def of_file(job: Message) -> Message:
    if job["source"] not in files.listed():
        return {"isIgnored": True}
    watch = ImportWatch()
    loaded = files.load(job["source"])
    read = watch.findings()

    def place_of(dag_id: str, task_id: str = "") -> tuple[str, int] | None:
        found = loaded.lines.get((dag_id, task_id))
        return found and (os.path.relpath(found[0], job["folder"]), found[1])

    def of_task(task: Any) -> Message:
        group = task.get_closest_mapped_task_group()
        return {
            **_attributes(task, job["ofTask"]),
            "classes": _classes(task.operator_class if isinstance(task.operator_class, type) else type(task)),
            "place": place_of(task.dag_id, task.task_id),
            "expands": _length(task._get_specified_expand_input()) if task.is_mapped else None,
            "mappedGroup": group and group.group_id,
            "templates": [text for name in task.template_fields for text in _templates(_attribute(task, name))],
            "parameters": _parameters(task),
        }

    def of_dag(dag: Any) -> Message:
        groups = {group.group_id: group for task in dag.tasks for group in task.iter_mapped_task_groups()}
        timetable, params = dag.timetable, {name: dag.params.get_param(name) for name in dag.params}
        return {
            **_attributes(dag, job["ofDag"]),
            "place": place_of(dag.dag_id),
            "timezone": dag.timezone.name,
            "timetable": {"class": _path(type(timetable)), "settings": _plain(timetable.serialize())},
            "assets": _assets(timetable.asset_condition) if timetable.asset_condition else None,
            "params": {name: _attributes(one, ["value", "description", "schema"]) for name, one in params.items()},
            "deadlines": [
                {"after": _plain(one.interval), "from": type(one.reference).__name__} for one in dag.deadline or ()
            ],
            "mappedGroups": [
                {
                    "id": id,
                    "expands": _length(one._expand_input),
                    "isNested": len(list(one.iter_mapped_task_groups())) > 1,
                }
                for id, one in groups.items()
            ],
            "tasks": [of_task(task) for task in dag.tasks],
        }

    return {
        "dags": [of_dag(loaded.dags[id]) for id in sorted(loaded.dags)],
        "refusals": loaded.refusals,
        "mail": {"from": airflow("conf").get("email", "from_email", fallback=None) or None}
        if sends_our_mail()
        else None,
        "inputs": sorted({*read["inputs"], *filter(os.path.isfile, read["watched"])}),
    }


def _attribute(owner: Any, name: str) -> Any:
    """A mapped operator keeps its arguments apart."""
    return getattr(owner, "partial_kwargs", {}).get(name, getattr(owner, name, None))


def _attributes(owner: Any, names: list[str]) -> Message:
    values = {name: _attribute(owner, name) for name in names}
    return {name: _plain(value) for name, value in values.items() if not isinstance(value, airflow("ArgNotSet"))}


def _plain(value: Any) -> Any:
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else math.copysign(sys.float_info.max, value)
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, datetime.timedelta):
        return round(value.total_seconds() * 1000)
    if isinstance(value, datetime.datetime):
        return value.isoformat()
    if isinstance(value, Mapping):
        return {str(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, (list, tuple)):
        return [_plain(inner) for inner in value]
    if isinstance(value, (set, frozenset)):
        return sorted(map(_plain, value), key=str)
    return _assets(value) if type(value).__module__.endswith(".asset") else {"class": _path(type(value))}


def _path(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


def _classes(kind: type) -> list[str]:
    return [one.__name__ for one in kind.__mro__]


def _assets(condition: Any) -> Message:
    found = {"class": type(condition).__name__, **_attributes(condition, ["name", "uri", "extra"])}
    parts = [_assets(part) for part in getattr(condition, "objects", ())]
    return {**found, "parts": parts, "isWatched": bool(getattr(condition, "watchers", None))}


def _length(given: Any) -> Any:
    """How many items an argument of `expand` makes: a number, that of a task's XCom, or a sum of such."""
    kind = type(given).__name__
    if kind == "DictOfListsExpandInput":
        return {"by": "product", "of": [_length(value) for value in given.value.values()]}
    if kind in ("ListOfDictsExpandInput", "MapXComArg"):
        return _length(given.arg if kind == "MapXComArg" else given.value)
    if kind == "ZipXComArg":
        by = "min" if isinstance(given.fillvalue, airflow("ArgNotSet")) else "max"
        return {"by": by, "of": [_length(part) for part in given.args]}
    if kind == "ConcatXComArg":
        return {"by": "sum", "of": [_length(part) for part in given.args]}
    if kind == "PlainXComArg":
        return {"task": given.operator.task_id}
    return 0 if kind == "MappedArgument" else len(given)


def _templates(value: Any) -> list[str]:
    if isinstance(value, (Mapping, list, tuple)):
        return [
            text for inner in (value.values() if isinstance(value, Mapping) else value) for text in _templates(inner)
        ]
    return [value] if isinstance(value, str) and ("{{" in value or "{%" in value) else []


def _parameters(task: Any) -> list[str]:
    """Those of its function that only Airflow's context can fill."""
    function = getattr(task, "python_callable", None)
    given, named = getattr(task, "op_args", None) or (), getattr(task, "op_kwargs", None) or {}
    if (
        task.is_mapped
        or not inspect.isfunction(function)
        or not isinstance(given, (list, tuple))
        or not isinstance(named, dict)
    ):
        return []
    parameters = list(inspect.signature(function).parameters.values())[len(given) :]
    return [one.name for one in parameters if one.default is one.empty and one.name not in named]
