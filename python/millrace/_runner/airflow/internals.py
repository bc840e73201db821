"""Every name that we take from Airflow. `test/airflow/internals.test.js` shows when a new version has moved one."""

from __future__ import annotations

import functools
import importlib
import pkgutil
from typing import Any

TESTED = "3.1"

_RUNNER = "airflow.sdk.execution_time.task_runner"
_MODELS = "airflow.sdk.api.datamodels._generated"

PLACES = {
    "conf": "airflow.configuration:conf",
    "settings": "airflow.settings",
    "DagBag": "airflow.models.dagbag:BundleDagBag",
    "import_file": "airflow.models.dagbag:DagBag._load_modules_from_file",
    "bag_modules": "airflow.models.dagbag:DagBag._process_modules",
    "find_path_from_directory": "airflow.utils.file:find_path_from_directory",
    "Connection": "airflow.sdk:Connection",
    "load_plugins": "airflow.plugins_manager:integrate_macros_plugins",
    "DAG": "airflow.sdk:DAG",
    "BaseOperator": "airflow.sdk:BaseOperator",
    "BaseSensorOperator": "airflow.sdk:BaseSensorOperator",
    "ArgNotSet": "airflow.sdk.definitions._internal.types:ArgNotSet",
    "configure_logging": "airflow.sdk.log:configure_logging",
    "structlog": "structlog",
    "block_orm_access": "airflow.sdk.execution_time.supervisor:block_orm_access",
    "comms": "airflow.sdk.execution_time.comms",
    "RequestFrame": "airflow.sdk.execution_time.comms:_RequestFrame",
    "ResponseFrame": "airflow.sdk.execution_time.comms:_ResponseFrame",
    "FrameDecoder": "msgspec.msgpack:Decoder",
    "models": _MODELS,
    "TIRunContext": f"{_MODELS}:TIRunContext",
    "TaskInstanceState": f"{_MODELS}:TaskInstanceState",
    "task_runner": _RUNNER,
    "RuntimeTaskInstance": f"{_RUNNER}:RuntimeTaskInstance",
    "TypeAdapter": f"{_RUNNER}:TypeAdapter",
    "Metadata": "airflow.sdk.definitions.asset.metadata:Metadata",
    "run": f"{_RUNNER}:run",
    "get_listener_manager": f"{_RUNNER}:get_listener_manager",
    "finalize": f"{_RUNNER}:finalize",
    "set_current_context": "airflow.sdk.execution_time.context:set_current_context",
    "serialization": "airflow.serialization.serialized_objects:BaseSerialization",
    "import_string": "airflow.utils.module_loading:import_string",
    "AirflowException": "airflow.exceptions:AirflowException",
}


def require_tested() -> None:
    version = importlib.import_module("airflow").__version__
    if not version.startswith(f"{TESTED}."):
        raise ImportError(f"This is Airflow {version}, and Millrace is tested with {TESTED}. Install that version.")


@functools.cache
def airflow(name: str) -> Any:
    return pkgutil.resolve_name(PLACES[name])
