"""Finds and loads DAG files by Airflow's own rules."""

from __future__ import annotations

import functools
import sys
from dataclasses import dataclass, field
from importlib import machinery
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any
from unittest import mock

from .. import sources
from .internals import airflow


@dataclass
class Loaded:
    dags: dict[str, Any] = field(default_factory=dict[str, Any])
    refusals: list[str] = field(default_factory=list[str])
    """What Airflow's own checks have against its DAGs."""
    lines: dict[tuple[str, str], tuple[str, int]] = field(default_factory=dict[tuple[str, str], tuple[str, int]])
    """Where each task was declared, by the ids of its DAG and itself. For the DAG the second is empty."""


def listed() -> set[str]:
    """The files that `.airflowignore` leaves."""
    return set(airflow("find_path_from_directory")(airflow("settings").DAGS_FOLDER, ".airflowignore"))


def warm_up() -> None:
    for name in ("DagBag", "find_path_from_directory", "BaseSensorOperator"):
        airflow(name)


@functools.cache
def load(source: str) -> Loaded:
    """Raises what the file raises."""
    loaded = Loaded()
    errors: list[BaseException] = []
    dag_class = airflow("DAG")
    add_task, after_init = dag_class.add_task, dag_class.__attrs_post_init__

    class Loader(sources.Uncached):
        def exec_module(self, module: ModuleType) -> None:
            try:
                super().exec_module(module)
            except BaseException as error:
                errors.append(error)
                raise

    def note_task(dag: Any, task: Any) -> None:
        loaded.lines.setdefault((dag.dag_id, task.task_id), _own_line(source))
        add_task(dag, task)

    def note_dag(dag: Any) -> None:
        loaded.lines[dag.dag_id, ""] = _own_line(source)
        after_init(dag)

    airflow("load_plugins")()
    with (
        mock.patch.object(machinery, "SourceFileLoader", Loader),
        mock.patch.multiple(dag_class, add_task=note_task, __attrs_post_init__=note_dag),
    ):
        bag = airflow("DagBag")(collect_dags=False, bundle_path=Path(airflow("settings").DAGS_FOLDER))
        # These two do not ask whether the file exists, which one of an older release need not.
        airflow("bag_modules")(bag, source, airflow("import_file")(bag, source, safe_mode=False), None)
    for error in errors:
        raise error
    loaded.dags, loaded.refusals = bag.dags, list(bag.import_errors.values())
    return loaded


def _own_line(source: str) -> tuple[str, int]:
    frame: FrameType | None = sys._getframe()
    while frame and (frame.f_code.co_filename not in sources.compiled or frame.f_code.co_name == "__init__"):
        frame = frame.f_back
    return (frame.f_code.co_filename, frame.f_lineno) if frame else (source, 0)
