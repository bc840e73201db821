"""What teams write without a thought."""

import sys
from datetime import datetime, timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.providers.standard.sensors.python import PythonSensor
from airflow.sdk import DAG, Asset, Metadata, Param, Variable, task
from airflow.utils.email import send_email


def create_session():
    return "ours"


def shim(**kwargs):
    return [kwargs["execution_date"], create_session()]


def broken(_):
    raise ValueError


def tell(context):
    send_email("team@example.com", f"{context['ti'].task_id} {context['reason']}", "")


with DAG("elsewhere"):

    @task.external_python(python=sys.executable)
    def reads(name):
        from airflow.sdk import Variable

        Variable.set("seen", name)
        return [Variable.get(name), Variable.get("nothing", default="none")]

    reads.expand(name=["region"]) >> task(lambda: Variable.get("seen"), task_id="seen")()

with DAG("told", on_failure_callback=[tell, broken, tell], dagrun_timeout=timedelta(minutes=2)):
    for name in ("t10", "t9"):
        PythonSensor(task_id=name, python_callable=lambda: False, poke_interval=600)

with DAG("lookalikes", schedule=[]):
    PythonOperator(task_id="shim", python_callable=shim, op_kwargs={"execution_date": "given"})
    BashOperator(task_id="raw", bash_command="echo {# {{ next_ds }} #}'{% raw %}{{ prev_ds }}{% endraw %}'")

for name, schedule in (("by_cron", "@daily"), ("by_delta", timedelta(days=2))):
    dates = {"start_date": datetime(2024, 3, 2), "end_date": datetime(2024, 3, 4)}
    with DAG(name, schedule=schedule, start_date=datetime(2024, 2, 28), catchup=True, default_args=dates):
        task(lambda ds=None: ds, task_id="day")()

FILES = Asset("s3://lake/daily sales/*.csv")

with DAG("writes_files"):

    @task(outlets=[FILES])
    def write():
        yield Metadata(FILES, {"rows": 2})

    write()

with DAG("reads_files", schedule=[FILES]):
    task(lambda triggering_asset_events=None: triggering_asset_events[FILES][0].extra, task_id="read")()

with DAG(
    "patterns",
    params={
        "most": float("inf"),
        "flagged": Param("a", pattern=r"(?i)^a\Z"),
        "word": Param("a", pattern=r"^\w+$"),
        "digits": Param("1", pattern=r"^\d+$"),
    },
):
    task(lambda params=None: [params["flagged"], params["word"], str(params["most"])], task_id="show")()
