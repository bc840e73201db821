"""Imports a user's file, and tells the user's own code from libraries."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from importlib import machinery
from types import CodeType, ModuleType

RUNNER = os.path.dirname(os.path.dirname(os.path.dirname(__file__))) + "/"
STANDARD = os.path.dirname(os.__file__) + "/"

compiled: dict[str, CodeType | None] = {}
"""Each of the user's files that an import has reached, with its code unless it is missing or has a syntax error."""


def is_own(path: str) -> bool:
    return not (path.startswith((RUNNER, STANDARD, "<")) or "-packages/" in path)


class _Uncached(machinery.SourceFileLoader):
    """Cached bytecode misses an edit that keeps a file's size within one second, and it litters the project."""

    def get_code(self, fullname: str) -> CodeType | None:
        if not is_own(self.path):
            return super().get_code(fullname)
        compiled[self.path] = None
        compiled[self.path] = code = self.source_to_code(self.get_data(self.path), self.path)
        return code


def prepare(source: str, folder: str) -> None:
    """A file may import what lies beside it, as a script does, and what lies in the project's folder."""
    sys.argv[:] = [source]
    sys.path[:0] = dict.fromkeys([_above_packages(source), folder])
    if os.path.dirname(source) not in sys.path:
        sys.path.append(os.path.dirname(source))
    loaders = [
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (_Uncached, machinery.SOURCE_SUFFIXES),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
    ]
    sys.path_hooks.insert(0, machinery.FileFinder.path_hook(*loaders))
    sys.path_importer_cache.clear()


def load(source: str, folder: str) -> ModuleType:
    """The module gets the name by which other files import it, so that relative imports and pickling work."""
    above = _above_packages(source)
    for base in (folder, above) if above == os.path.dirname(source) else (above,):
        parts = os.path.relpath(source, base).removesuffix(".py").removesuffix("/__init__").split("/")
        if all("." not in part for part in parts) and _leads_to(parts[0], os.path.join(base, parts[0])):
            return importlib.import_module(".".join(parts))
    # Another module has its name, as with a file called calendar.py.
    loader = _Uncached("__task__", source)
    spec = importlib.util.spec_from_file_location(loader.name, source, loader=loader)
    assert spec
    module = sys.modules[loader.name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module


def note_missing(name: str) -> None:
    """Counts the files that would supply a module among the inputs, so that `dev` sees when one is written."""
    for folder in filter(is_own, (f"{entry}/" for entry in sys.path if os.path.isdir(entry))):
        for ending in (".py", "/__init__.py"):
            compiled.setdefault(folder + name.replace(".", "/") + ending, None)


def _above_packages(source: str) -> str:
    folder = os.path.dirname(source)
    while os.path.exists(os.path.join(folder, "__init__.py")) and folder != "/":
        folder = os.path.dirname(folder)
    return folder


def _leads_to(name: str, path: str) -> bool:
    spec = None if name == "__main__" else importlib.util.find_spec(name)
    return spec is not None and (spec.origin == f"{path}.py" or path in (spec.submodule_search_locations or ()))
