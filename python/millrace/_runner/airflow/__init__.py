"""The jobs for Airflow's DAG files. `src/runner/airflow/jobs.ts` is their other end, and makes every decision."""

from __future__ import annotations

from ...context import Signal
from ..wire import Message, Wire
from . import facts, files, supervisor, tasks, triggers

_JOBS = {"facts": facts.of_file, "run": tasks.run, "trigger": triggers.run, "tell": tasks.tell}


def describe(job: Message) -> Message:
    """A server holds Airflow, and one DAG file unless its source is a folder."""
    supervisor.install(job["folder"])
    if job["source"].endswith(".py"):
        files.load(job["source"])
        tasks.warm_up()
    else:
        files.warm_up()
    return {}


def call(job: Message, wire: Wire, signal: Signal) -> Message:
    supervisor.install(job["folder"]).connect(wire)
    return _JOBS[job["does"]](job)
