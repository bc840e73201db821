"""Prints what Airflow itself makes of the DAGs in some files, one line for each. See README.md."""

import json
import os
import sys
import tempfile
from pathlib import Path

DATE = "2024-03-05"
files = [Path(name).resolve() for name in sys.argv[1:]]
answers, sys.stdout = os.fdopen(os.dup(1), "w"), sys.stderr
os.dup2(2, 1)
os.environ.update(
    AIRFLOW_HOME=tempfile.mkdtemp(),
    AIRFLOW__CORE__DAGS_FOLDER=str(files[0].parent),
    AIRFLOW__CORE__LOAD_EXAMPLES="False",
    PYTHONPATH=str(files[0].parent),
    PYTHONDONTWRITEBYTECODE="1",
    DO_NOT_TRACK="1",
)
sys.dont_write_bytecode = True
sys.path.append(str(files[0].parent))


def main():
    import pendulum
    from airflow.models.dagbag import DagBag
    from airflow.models.xcom import XComModel
    from airflow.utils import db
    from airflow.utils.session import create_session

    def answer_of(instance):
        key = {name: getattr(instance, name) for name in ("dag_id", "task_id", "run_id", "map_index")}
        with create_session() as session:
            found = session.query(XComModel).filter_by(**key, key="return_value").first()
        return {"state": instance.state, **({"output": found.value} if found else {})}

    db.initdb()
    for file in files:
        for dag_id, dag in sorted(DagBag(file).dags.items()):
            run = dag.test(logical_date=pendulum.parse(DATE))
            tasks = {}
            for instance in sorted(run.get_task_instances(), key=lambda one: (one.task_id, one.map_index)):
                if instance.map_index < 0:
                    tasks[instance.task_id] = answer_of(instance)
                else:
                    tasks.setdefault(instance.task_id, {"items": []})["items"].append(answer_of(instance))
            line = {"file": file.name, "dag": dag_id, "date": DATE, "state": run.state, "tasks": tasks}
            print(json.dumps(line, ensure_ascii=False), file=answers, flush=True)


main()
