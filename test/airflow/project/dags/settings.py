"""Variables, Connections, callbacks, email and limits."""

import os
import signal
from datetime import datetime, timedelta

from airflow.sdk import DAG, BaseHook, BaseOperator, BaseOperatorLink, Param, Variable, task
from airflow.sdk.definitions.deadline import AsyncCallback, DeadlineAlert, DeadlineReference
from airflow.utils.email import send_email

REGIONS = Variable.get("regions", default=["none"], deserialize_json=True)


def tell(what):
    def callback(context):
        send_email(
            "callbacks@example.com", f"{what} {context.get('exception') or context.get('reason') or ''}".strip(), ""
        )

    return callback


async def tell_of_deadline(context, who):
    send_email(who, f"late {context['dag_run']['dag_id']}", "")


with DAG("settings"):
    for region in REGIONS:
        task(lambda region=region: [region, REGIONS], task_id=region)()

    @task
    def connections():
        found = [BaseHook.get_connection(name) for name in ("warehouse", "vendor")]
        print("the password is", found[0].password, found[1].password)
        return [[one.conn_type, one.port, len(one.password), one.extra_dejson] for one in found]

    @task
    def leaks(ti):
        ti.xcom_push("token", Variable.get("api_token"))

    @task
    def missing():
        Variable.get("nothing")

    connections(), leaks(), missing()

callbacks = {f"on_{name}_callback": tell(name) for name in ("retry", "failure", "success")}

with DAG(
    "callbacks",
    on_failure_callback=tell("run failure"),
    default_args={"retry_delay": timedelta(minutes=1), **callbacks},
):

    @task(retries=1, email="team@example.com")
    def fails():
        raise ValueError("<bad> rows")

    @task
    def crashes():
        os.kill(os.getpid(), signal.SIGABRT)

    fails(), crashes()

with DAG(
    "deadline",
    schedule="@daily",
    start_date=datetime(2024, 3, 6),
    is_paused_upon_creation=True,
    deadline=DeadlineAlert(
        DeadlineReference.DAGRUN_LOGICAL_DATE,
        timedelta(hours=1),
        AsyncCallback(tell_of_deadline, {"who": "late@example.com"}),
    ),
):
    task(lambda: 1, task_id="work")()

with DAG("params", params={"size": Param(type="integer", minimum=1), "name": "usual"}):
    task(lambda params=None: dict(params), task_id="show")()

with DAG("limits"):

    @task(max_active_tis_per_dag=1, pool="warehouse", pool_slots=2, priority_weight=5)
    def load(n):
        return n

    task(lambda: 0, task_id="first")() >> load.expand(n=[1, 2])


class Link(BaseOperatorLink):
    name = "Report"

    def get_link(self, operator, *, ti_key):
        return f"https://example.com/{ti_key.task_id}"


class Linked(BaseOperator):
    operator_extra_links = (Link(),)
    template_fields = ("query",)
    query = "select '{{ ds }}'"

    def execute(self, context):
        pass


with DAG("shown", doc_md="# The runbook"):
    Linked(task_id="report")
