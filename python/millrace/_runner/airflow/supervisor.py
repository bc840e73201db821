"""Stands in for Airflow's supervisor, and passes a task's messages on to `src/runner/airflow/supervisor.ts`."""

from __future__ import annotations

import contextlib
import functools
import json
import logging
import os
import sys
from collections.abc import Generator
from typing import Any

from .. import sources
from ..wire import Wire
from .internals import airflow, require_tested

# These travel as text, so that no number in them changes.
_AS_TEXT = {"SetXCom": ["value"], "DeferTask": ["trigger_kwargs", "next_kwargs"], "TriggerDagRun": ["conf"]}
_CONNECTION_FIELDS = ("conn_id", "conn_type", "host", "schema", "login", "password", "port", "extra")
_CHATTY = ("alembic", "airflow.stats", "airflow.models.dagbag")
_REPLIES = "MILLRACE_AIRFLOW_REPLIES"
_THEIR_BACKEND, _OUR_BACKEND = "airflow.utils.email.send_email_smtp", f"{__name__}.send_email"


def as_text(value: object) -> str:
    return json.dumps(value, allow_nan=False, separators=(",", ":"), ensure_ascii=False)


class Supervisor:
    wire: Wire | None = None

    def connect(self, wire: Wire) -> None:
        self.wire = wire
        os.environ.pop(_REPLIES, None)

    def send(self, msg: Any) -> Any:
        body, exact = msg.model_dump(mode="json"), msg.model_dump()
        kind = body["type"]
        body.update({name: as_text(exact[name]) for name in _AS_TEXT.get(kind, ())})
        if kind == "DeferTask" and msg.trigger_timeout is not None:
            body["trigger_timeout"] = msg.trigger_timeout.total_seconds()
        if self.wire:
            return _message_of(json.loads(self.wire.ask("send", body) or "null"))
        # A server has nobody to ask, and is handed what its file reads.
        replies = json.loads(os.environ.get(_REPLIES, "{}"))
        return _message_of(replies.get(f"{kind} {body.get('key') or body.get('conn_id')}"))

    async def asend(self, msg: Any) -> Any:
        return self.send(msg)


def _message_of(reply: Any) -> Any:
    if reply is None:
        return None
    kind = reply.pop("type")
    if kind == "ConnectionText":
        kind, parse = (
            "ConnectionResult",
            getattr(airflow("Connection"), "from_json" if reply["text"][:1] == "{" else "from_uri"),
        )
        found = parse(reply["text"], conn_id=reply["name"])
        reply = {name: getattr(found, name) for name in _CONNECTION_FIELDS}
    return (getattr(airflow("comms"), kind, None) or getattr(airflow("models"), kind)).model_validate(reply)


def install(folder: str) -> Supervisor:
    # A server that is forked from one that holds Airflow has put its own file's folders first since then.
    while sources.searched:
        sys.path.remove(sources.searched.pop())
    return _install(folder)


@functools.cache
def _install(folder: str) -> Supervisor:
    """The project's folder is Airflow's home, so `airflow.cfg`, `plugins/` and `config/` count there."""
    os.environ["AIRFLOW_HOME"] = folder
    dags = os.path.normpath(os.path.join(folder, os.environ["MILLRACE_AIRFLOW_DAGS"]))
    os.environ["AIRFLOW__CORE__DAGS_FOLDER"] = dags
    # Airflow searches these after the packages, so that a DAG file may be named for the library that it uses.
    sys.path.extend([os.path.join(folder, "config"), os.path.join(folder, "plugins"), dags, folder])
    with quietly():
        require_tested()
    supervisor = airflow("task_runner").SUPERVISOR_COMMS = Supervisor()
    airflow("configure_logging")(output=sys.stdout, colored_console_log=False)
    airflow("structlog").get_config()["processors"].insert(0, _without_chatter)
    for name in _CHATTY:
        logging.getLogger(name).setLevel(logging.WARNING)
    airflow("block_orm_access")()
    conf = airflow("conf")
    if conf.get("email", "email_backend") == _THEIR_BACKEND and conf.get("smtp", "smtp_host") == "localhost":
        conf.set("email", "email_backend", _OUR_BACKEND)
    return supervisor


@contextlib.contextmanager
def quietly() -> Generator[None]:
    logging.disable(logging.INFO)
    yield
    logging.disable(logging.NOTSET)


def _without_chatter(_logger: object, _level: str, event: dict[str, Any]) -> dict[str, Any]:
    if str(event.get("event")).startswith(("Pushing xcom", "Filling up the DagBag")):
        raise airflow("structlog").DropEvent
    return event


def sends_our_mail() -> bool:
    return airflow("conf").get("email", "email_backend") == _OUR_BACKEND


def send_email(to: str, subject: str, html_content: str, **options: Any) -> None:
    """Airflow's `email_backend`."""
    given = {name: options.get(name) for name in ("cc", "bcc", "from_email", "dryrun")}
    mail = {"to": to, "subject": subject, "html": html_content, "files": options.get("files") or [], **given}
    wire = airflow("task_runner").SUPERVISOR_COMMS.wire
    assert wire, "Only a task or a callback can send email."
    wire.ask("email", mail)
