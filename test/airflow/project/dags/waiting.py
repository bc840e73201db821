"""Sensors, deferred tasks and questions to people."""

import asyncio
from datetime import timedelta

from airflow.providers.standard.operators.hitl import ApprovalOperator, HITLOperator
from airflow.providers.standard.sensors.python import PythonSensor
from airflow.providers.standard.triggers.temporal import TimeDeltaTrigger
from airflow.sdk import DAG, BaseOperator, Param, PokeReturnValue, Variable, task
from airflow.triggers.base import BaseTrigger, TaskSkippedEvent, TriggerEvent


def has_arrived():
    return Variable.get("arrived", default=None) is not None


class Arrival(BaseTrigger):
    def __init__(self, does):
        super().__init__()
        self.does = does

    def serialize(self):
        return f"{__name__}.Arrival", {"does": self.does}

    async def run(self):
        if self.does == "raises":
            raise OSError("the service is gone")
        if self.does == "naps":
            for _ in range(3):
                await asyncio.sleep(60)
        while self.does == "polls" and not has_arrived():
            await asyncio.sleep(120)
        yield TaskSkippedEvent() if self.does == "skips" else TriggerEvent({"did": self.does, "span": timedelta(1)})


class Defers(BaseOperator):
    def __init__(self, trigger, limit=None, **options):
        super().__init__(**options)
        self.trigger, self.limit = trigger, limit

    def execute(self, context):
        context["ti"].xcom_push("before", 1)
        self.defer(trigger=self.trigger(), method_name="resume", kwargs={"given": (1, 2)}, timeout=self.limit)

    def resume(self, context, event, given):
        return repr([event, given, context["ti"].xcom_pull(key="before")])


with DAG("arrive"):
    task(lambda: Variable.set("arrived", "yes"), task_id="set")()

with DAG("sensors"):
    for mode in ("poke", "reschedule"):
        PythonSensor(task_id=mode, mode=mode, python_callable=has_arrived, poke_interval=300)
    never = {"python_callable": lambda: False, "poke_interval": 300, "timeout": 500, "retries": 3}
    PythonSensor(task_id="times_out", **never)
    PythonSensor(task_id="gives_up", soft_fail=True, **never)


def counts(ti):
    ti.xcom_push("checks", checks := (ti.xcom_pull(task_ids=ti.task_id, key="checks") or 0) + 1)
    return PokeReturnValue(checks == 3, Variable.get("starts"))


def note_start(_):
    Variable.set("starts", Variable.get("starts", default="") + "x")


with DAG("pokes", default_args={"poke_interval": 300}):
    PythonSensor(task_id="counts", python_callable=counts, on_execute_callback=note_start)
    limited = {"python_callable": lambda: False, "execution_timeout": timedelta(minutes=7)}
    PythonSensor(task_id="poke", **limited)
    PythonSensor(task_id="reschedule", mode="reschedule", **limited)
    PythonSensor.partial(task_id="mapped", **limited).expand(op_args=[[]])

with DAG("deferred"):
    for does in ("polls", "naps", "raises", "skips"):
        Defers(task_id=does, trigger=lambda does=does: Arrival(does))
    Defers(task_id="times_out", trigger=lambda: Arrival("polls"), limit=timedelta(minutes=3))
    Defers(task_id="tomorrow", trigger=lambda: TimeDeltaTrigger(timedelta(days=1)))
    Defers(task_id="at_once", trigger=lambda: TimeDeltaTrigger(timedelta(0)))

with DAG("questions"):
    colour = HITLOperator(
        task_id="colour", subject="Which?", options=["red", "blue"], params={"size": Param(1, type="integer")}
    )
    approval = ApprovalOperator(task_id="approval", subject="Ship it?")
    approval >> task(lambda: "shipped", task_id="ship")()
