"""Runs one task, or its callbacks, with Airflow's own task runner."""

from __future__ import annotations

import asyncio
import functools
import json
import os
import signal
import traceback
import uuid
from datetime import datetime, timedelta, timezone
from types import SimpleNamespace
from typing import Any
from unittest import mock

from .. import failures
from ..wire import Message
from . import files, relay
from .internals import airflow
from .supervisor import quietly


def run(job: Message) -> Message:
    """How it has ended is among the messages that it sends. This adds the exception, if there was one."""
    task = _task_of(job)
    for name, value in job["overrides"].items():
        setattr(task, name, value)
    if (poked := job.get("pokedFor")) is not None:
        # In Airflow all these checks are one call, which began with the first.
        task.on_execute_callback = []
        if task.execution_timeout:
            left = task.execution_timeout - timedelta(milliseconds=poked)
            # Airflow takes zero for no timeout, and fails at once for less.
            task.execution_timeout = left or timedelta.min
    relay.open_for(task)
    state, error = _run(task, job)
    return {"state": state.value, "failure": error and failures.describe(error, job["folder"])}


def _run(task: Any, job: Message) -> tuple[Any, BaseException | None]:
    def reschedules(sensor: Any) -> bool:
        """One that another task calls, or whose class insists on the mode "poke", must keep its process."""
        return sensor.task_id == task.task_id and not isinstance(getattr(type(sensor), "mode", None), property)

    airflow("BaseSensorOperator").reschedule = property(reschedules)
    instance, log = _instance_of(task, job), airflow("structlog").get_logger(logger_name="task")
    context = instance.get_template_context()
    state, _, error = airflow("run")(instance, context, log)
    context["exception"] = error
    if job["finalizes"]:
        airflow("finalize")(instance, state, context, log, error)
    return state, error


def tell(job: Message) -> Message:
    """Calls the callbacks for an ending that no process of the task has seen: a task's, a run's or a deadline's."""
    task = _task_of(job)
    instance, dag, ending = _instance_of(task, job), task.dag, job["ending"]
    context = instance.get_template_context()
    with airflow("set_current_context")(context):
        if job["of"] == "task":
            instance.state = state = airflow("TaskInstanceState")(ending)
            error = context["exception"] = airflow("AirflowException")(job["reason"]) if job["reason"] else None
            airflow("finalize")(instance, state, context, airflow("structlog").get_logger(logger_name="task"), error)
        elif job["of"] == "run":
            context["reason"] = job["reason"]
            callbacks = getattr(dag, f"on_{ending}_callback")
            _call_each(callbacks if isinstance(callbacks, list) else [callbacks], context)
        else:
            callback = dag.deadline[0].callback
            arguments = {**(callback.kwargs or {}), "context": job["deadlineContext"]}
            asyncio.run(_awaited(airflow("import_string")(callback.path)(**arguments)))
    return {}


def _call_each(callbacks: list[Any], context: Any) -> None:
    """One that raises stops no other. They are tried again only if all have raised, so that none is heard twice."""
    failed = 0
    for callback in callbacks:
        try:
            callback(context)
        except Exception:
            failed += 1
            if failed == len(callbacks):
                raise
            traceback.print_exc()


async def _awaited(value: Any) -> None:
    await value


def _task_of(job: Message) -> Any:
    return files.load(job["source"]).dags[job["instance"]["dag_id"]].task_dict[job["instance"]["task_id"]]


def _instance_of(task: Any, job: Message) -> Any:
    facts = dict(job["context"], dag_run={**job["context"]["dag_run"], "conf": json.loads(job["conf"])})
    if resume := job.get("resume"):
        arguments = json.loads(resume["arguments"])
        if "event" in resume:
            arguments["__var"]["event"] = json.loads(resume["event"])
        facts.update(next_method=resume["method"], next_kwargs=arguments)
    return airflow("RuntimeTaskInstance").model_construct(
        **job["instance"],
        id=uuid.UUID(job["id"]),
        dag_version_id=uuid.UUID(int=0),
        task=task,
        bundle_instance=SimpleNamespace(name="dags-folder", version=None, path=airflow("settings").DAGS_FOLDER),
        _ti_context_from_server=airflow("TIRunContext").model_validate(facts),
        max_tries=facts["max_tries"],
        start_date=datetime.now(timezone.utc),
        state=airflow("TaskInstanceState").RUNNING,
    )


def warm_up() -> None:
    """Airflow imports and builds much on its first task. An empty one, run in the server, spares each fork that."""

    class Nothing(airflow("BaseOperator")):
        template_fields = ("doc",)

        def execute(self, context: object) -> int:
            return 1

    # It builds the same validator anew for each templated field.
    airflow("task_runner").TypeAdapter = functools.cache(airflow("TypeAdapter"))
    airflow("Metadata")
    airflow("get_listener_manager")()
    now = datetime.now(timezone.utc)
    run_facts = {"dag_id": "-", "run_id": "-", "logical_date": now, "run_after": now, "start_date": now}
    run_facts.update(run_type="manual", state="running", consumed_asset_events=[])
    job: Message = {
        "instance": {"dag_id": "-", "task_id": "-", "run_id": "-", "try_number": 1, "map_index": -1},
        "context": {"dag_run": run_facts, "max_tries": 0, "should_retry": False},
        "id": uuid.UUID(int=0).hex,
        "conf": "{}",
        "finalizes": False,
    }
    environment, handler = dict(os.environ), signal.getsignal(signal.SIGTERM)
    # The user's listeners must not hear of it.
    with quietly(), mock.patch.object(airflow("task_runner"), "get_listener_manager"):
        _run(Nothing(task_id="-", doc="{{ ds }}", dag=airflow("DAG")("-", auto_register=False)), job)
    signal.signal(signal.SIGTERM, handler)
    for name in os.environ.keys() - environment.keys():
        del os.environ[name]
