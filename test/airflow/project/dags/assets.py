"""DAGs that are scheduled on assets."""

from datetime import datetime

from airflow.sdk import DAG, Asset, Metadata, task

ORDERS = Asset(name="orders", uri="s3://lake/orders", extra={"team": "sales"})
PRICES = Asset("prices")

with DAG("orders", schedule="@daily", start_date=datetime(2024, 3, 4)):

    @task(outlets=[ORDERS])
    def load(ds=None):
        yield Metadata(ORDERS, {"day": ds})

    load()

with DAG("prices"):
    task(lambda: 1, task_id="load", outlets=[PRICES])()


@task
def events(triggering_asset_events, dag_run):
    seen = [
        [asset.name, one.asset.uri, one.asset.extra, one.extra, one.source_dag_id, one.source_task_id]
        for asset, some in triggering_asset_events.items()
        for one in some
    ]
    return [dag_run.run_type.value, dag_run.logical_date, len(triggering_asset_events[ORDERS]), seen]


with DAG("either", schedule=ORDERS | PRICES):
    events()

with DAG("both", schedule=[ORDERS, PRICES]):
    events()
