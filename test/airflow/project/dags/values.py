"""XComs, templates and params. `answers.jsonl` has what Airflow itself makes of each DAG here."""

import datetime
from decimal import Decimal

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, BaseOperator, Param, task
from helpers.greeting import greet

with DAG("types"):

    @task(multiple_outputs=True)
    def make():
        when = datetime.datetime(2024, 1, 2, tzinfo=datetime.timezone.utc)
        return {
            "whole": [1.0],
            "long": 2**62 + 1,
            "when": when,
            "exact": Decimal("1.10"),
            "set": {3},
            "__proto__": (1, "é"),
        }

    @task
    def show(everything, whole, ti):
        missing = ti.xcom_pull(task_ids="make", key="missing", map_indexes=-1, default="none")
        return repr([{key: str(value) for key, value in sorted(everything.items())}, whole, missing])

    @task
    def floats(n):
        return [n / 1]

    @task
    def of_items(values):
        return repr([list(values), len(values), values[-1], values[1:], values[::-1]])

    made = make()
    show(made, made["whole"])
    of_items(floats.expand(n=[1, 2, 3]))

with DAG("left_by_failure"):

    @task
    def fails(ti):
        ti.xcom_push("progress", 7)
        raise ValueError(ti.xcom_pull(task_ids="fails", key="progress"))

    @task(trigger_rule="all_done")
    def reads(ti):
        return [ti.xcom_pull(task_ids="fails", key="progress"), ti.xcom_pull(task_ids="fails")]

    fails() >> reads()


class Echo(BaseOperator):
    template_fields = ("text",)
    template_ext = (".sql",)

    def __init__(self, text, **options):
        super().__init__(**options)
        self.text = text

    def execute(self, context):
        return self.text


with DAG(
    "templates",
    schedule="@daily",
    start_date=datetime.datetime(2024, 1, 1),
    params={"size": Param(3, type="integer"), "name": "dag"},
    user_defined_macros={"greet": greet},
):
    Echo(
        task_id="dates",
        text="{{ ds }} {{ ts }} {{ data_interval_start }} {{ data_interval_end }} {{ macros.ds_add(ds, 1) }}",
    )
    Echo(task_id="file", text="query.sql")
    Echo(
        task_id="params",
        text="{{ params.name }} {{ params.size }} {{ dag_run.conf }} {{ greet('you') }}",
        params={"name": "task"},
    )
    BashOperator(task_id="environment", bash_command="echo $AIRFLOW_CTX_DAG_ID $AIRFLOW_CTX_TRY_NUMBER")
