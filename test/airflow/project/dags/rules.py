"""Branches, teardowns and the state of a run. `answers.jsonl` has what Airflow itself makes of each DAG here."""

from datetime import timedelta

from airflow.exceptions import AirflowFailException, AirflowSkipException
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import ShortCircuitOperator
from airflow.sdk import DAG, task, task_group


def step(name, raises=None, **options):
    @task(task_id=name, **options)
    def body():
        if raises:
            raise raises(name)
        return name

    return body()


with DAG("clean_up_hides_failure"):
    step("work", ValueError) >> step("clean", trigger_rule="all_done")

with DAG("setup_fails"):
    setup = step("up", ValueError)
    setup >> step("work") >> step("down").as_teardown(setups=setup)

with DAG("setup_skips"):
    setup = step("up", AirflowSkipException)
    setup >> step("work") >> step("down").as_teardown(setups=setup)

with DAG("work_fails"):
    setup = step("up")
    setup >> step("work", ValueError) >> step("down").as_teardown(setups=setup) >> step("after")

for counts in (False, True):
    with DAG(f"teardown_fails_{counts}"):
        setup = step("up")
        setup >> step("work") >> step("down", ValueError).as_teardown(setups=setup, on_failure_fail_dagrun=counts)

for far in (False, True):
    with DAG(f"short_circuit_{far}"):
        stop = ShortCircuitOperator(task_id="stop", python_callable=lambda: False, ignore_downstream_trigger_rules=far)
        stop >> step("next") >> step("anyway", trigger_rule="all_done") >> step("last")

with DAG("branches"):

    @task.branch
    def choose():
        return "wanted"

    @task_group
    def wanted():
        step("a") >> step("b")

    join = step("join", trigger_rule="none_failed_min_one_success")
    choose() >> [wanted(), step("other"), EmptyOperator(task_id="nothing")] >> join

with DAG("retries", default_args={"retries": 2, "retry_delay": timedelta(0)}):

    @task
    def third_time(ti):
        if ti.try_number < 3:
            raise ValueError("not yet")
        return [ti.try_number, ti.max_tries]

    @task
    def hopeless(ti):
        if ti.try_number == 1:
            raise AirflowFailException("no retry helps")

    @task(execution_timeout=timedelta(milliseconds=200), retries=0)
    def endless():
        while True:
            pass

    third_time(), hopeless(), endless()
