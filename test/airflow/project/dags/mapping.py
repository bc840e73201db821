"""Mapped tasks and groups. `answers.jsonl` has what Airflow itself makes of each DAG here."""

from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import dag, task, task_group


@task
def give(value):
    return value


@task
def pair(a, b):
    return [a, b]


@task
def gather(values):
    return list(values)


@task
def picky(n):
    if n == 2:
        raise AirflowSkipException("not two")
    if n == 3:
        raise ValueError("three")
    return n


@dag
def products():
    gather(pair.expand(a=give([1, 2]), b=["x", "y"]))
    pair.override(task_id="of_dict").partial(b=0).expand(a=give.override(task_id="a_dict")({"k": 1, "l": 2}))
    pair.override(task_id="of_kwargs").expand_kwargs(
        give.override(task_id="rows")([{"a": 1, "b": 2}, {"a": 3, "b": 4}])
    )
    BashOperator.partial(task_id="bash").expand(bash_command=["echo {{ ti.map_index }}", "echo b"])


@dag
def derived():
    short, long = give([1, 2]), give((10, 20, 30))
    give.override(task_id="zipped").expand(value=short.zip(long).map(lambda both: list(both)))
    give.override(task_id="filled").expand(value=short.zip(long, fillvalue=0).map(lambda both: sum(both)))
    give.override(task_id="joined").expand(value=short.concat(long))
    twice = give.override(task_id="twice").expand(value=long.map(lambda n: n * 2))
    gather(give.override(task_id="again").expand(value=twice))


@dag
def empty():
    none = give.override(task_id="none").expand(value=give([]))
    gather(none)
    gather.override(task_id="anyway", trigger_rule="none_failed")(none)


@dag
def some_skipped():
    items = picky.expand(n=[1, 2, 4])
    gather(items)
    gather.override(task_id="the_rest", trigger_rule="none_failed")(items)


@dag
def some_failed():
    items = picky.expand(n=[1, 3])
    gather(items)
    items >> give.override(task_id="any", trigger_rule="one_success")(1)
    gather.override(task_id="whatever", trigger_rule="all_done")(items)


@dag
def groups():
    @task.short_circuit
    def is_odd(n):
        return n % 2

    @task_group
    def each(n):
        first = give(n)
        is_odd(first) >> give.override(task_id="odd")(first)
        return pair(first, "b")

    gather(each.expand(n=give([1, 2, 3])))


for make in (products, derived, empty, some_skipped, some_failed, groups):
    make()
