"""DAGs that wait for and start others."""

from datetime import datetime, timedelta

from airflow.providers.standard.operators.latest_only import LatestOnlyOperator
from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.providers.standard.sensors.external_task import ExternalTaskSensor
from airflow.sdk import DAG, Variable, task
from airflow.timetables.interval import CronDataIntervalTimetable

START = datetime(2024, 3, 4)


@task
def dates(ti, **context):
    names = ("run_id", "logical_date", "data_interval_start", "data_interval_end")
    return [str(context.get(name)) for name in names] + [context["dag_run"].conf]


with DAG("early", schedule="0 2 * * *", start_date=START, catchup=True):

    @task
    def history(ti, prev_data_interval_end_success=None):
        return [
            str(prev_data_interval_end_success),
            ti.xcom_pull(task_ids="dates", include_prior_dates=True, key="return_value") and 1,
        ]

    dates() >> history()

with DAG("late", schedule="0 4 * * *", start_date=START):
    check = {"poke_interval": 600, "timeout": 3600}
    ExternalTaskSensor(
        task_id="task", external_dag_id="early", external_task_id="dates", execution_delta=timedelta(hours=2), **check
    )
    ExternalTaskSensor(
        task_id="run", external_dag_id="early", execution_delta=timedelta(hours=2), deferrable=True, poll_interval=600
    )
    ExternalTaskSensor(
        task_id="ours", external_dag_id="typescript", execution_delta=timedelta(days=1, hours=4), **check
    )
    ExternalTaskSensor(task_id="no_such_date", external_dag_id="early", **check)

with DAG("intervals", schedule=CronDataIntervalTimetable("0 0 * * *", "Europe/Berlin"), start_date=START, catchup=True):
    dates()

with DAG("periods", schedule=timedelta(hours=10), start_date=START, end_date=START + timedelta(hours=25), catchup=True):
    LatestOnlyOperator(task_id="latest") >> dates()

with DAG("once", schedule="@once", start_date=START):
    dates()

with DAG("child"):
    dates()

with DAG("parent", schedule="@daily", start_date=START):
    (
        TriggerDagRunOperator(
            task_id="dated",
            trigger_dag_id="child",
            logical_date="{{ ds }}",
            conf={"day": "{{ ds }}"},
            wait_for_completion=True,
            on_success_callback=lambda context: Variable.set("told", context["ds"]),
        )
        >> task(lambda: "next", task_id="next")()
    )
    TriggerDagRunOperator(task_id="ours", trigger_dag_id="typescript", wait_for_completion=True)

with DAG("told"):
    task(lambda: Variable.get("told"), task_id="get")()
