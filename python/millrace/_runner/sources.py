"""Imports a user's file, and tells the user's own code from libraries."""

from __future__ import annotations

import importlib
import importlib.util
import linecache
import os
import sys
from importlib import machinery
from types import CodeType, ModuleType

RUNNER = os.path.dirname(os.path.dirname(os.path.dirname(__file__))) + "/"
STANDARD = os.path.dirname(os.__file__) + "/"

compiled: dict[str, CodeType | None] = {}
"""Each of the user's files that an import has reached, with its code unless it is missing or has a syntax error."""

searched: list[str] = []
"""The folders that `prepare` has added to `sys.path`."""

_copies: dict[str, str] = {}
"""Where the copy is of each file that the release has pinned. The file itself may have changed, or be gone."""


def is_own(path: str) -> bool:
    return not (path.startswith((RUNNER, STANDARD, "<")) or "-packages/" in path)


class Uncached(machinery.SourceFileLoader):
    """Cached bytecode misses an edit that keeps a file's size within one second, and it litters the project."""

    def get_code(self, fullname: str) -> CodeType | None:
        if not is_own(self.path):
            return super().get_code(fullname)
        compiled[self.path] = None
        text = self.get_data(self.path)
        compiled[self.path] = code = self.source_to_code(text, self.path)
        if self.path in _copies:
            lines = importlib.util.decode_source(text).splitlines(keepends=True)
            linecache.cache[self.path] = (len(text), None, lines, self.path)
        return code

    def get_data(self, path: str) -> bytes:
        return super().get_data(_copies.get(path, path))


class _Finder(machinery.FileFinder):
    """Finds pinned files under their own paths, so that code still finds what lies beside it."""

    def find_spec(self, fullname: str, target: ModuleType | None = None) -> machinery.ModuleSpec | None:
        stem = os.path.join(os.path.normpath(self.path), fullname.rpartition(".")[2])
        for path in (f"{stem}/__init__.py", f"{stem}.py"):
            if path in _copies:
                return importlib.util.spec_from_file_location(fullname, path, loader=Uncached(fullname, path))
        spec = super().find_spec(fullname, target)
        if spec is None and _holds_copies(stem):
            spec = machinery.ModuleSpec(fullname, None)
            spec.submodule_search_locations = [stem]
        return spec


def _holds_copies(folder: str) -> bool:
    return any(path.startswith(f"{folder}/") for path in _copies)


def _finder_for(folder: str) -> _Finder:
    if not (os.path.isdir(folder or ".") or _holds_copies(folder)):
        raise ImportError(path=folder)
    return _Finder(
        folder,
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (Uncached, machinery.SOURCE_SUFFIXES),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
    )


def prepare(source: str, folder: str, pinned: str | None) -> None:
    """A file may import what lies beside it, as a script does, and what lies in the project's folder."""
    for below, _, names in os.walk(pinned) if pinned else ():
        for copy in (os.path.join(below, name) for name in names):
            _copies[os.path.join(folder, os.path.relpath(copy, pinned))] = copy
    sys.argv[:] = [source]
    searched[:] = dict.fromkeys([_above_packages(source), folder])
    sys.path[:0] = searched
    if os.path.dirname(source) not in sys.path:
        searched.append(os.path.dirname(source))
        sys.path.append(os.path.dirname(source))
    sys.path_hooks.insert(0, _finder_for)
    sys.path_importer_cache.clear()


def load(source: str, folder: str) -> ModuleType:
    """The module gets the name by which other files import it, so that relative imports and pickling work."""
    above = _above_packages(source)
    for base in (folder, above) if above == os.path.dirname(source) else (above,):
        parts = os.path.relpath(source, base).removesuffix(".py").removesuffix("/__init__").split("/")
        if all("." not in part for part in parts) and _leads_to(parts[0], os.path.join(base, parts[0])):
            return importlib.import_module(".".join(parts))
    # Another module has its name, as with a file called calendar.py.
    loader = Uncached("__task__", source)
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
    while (f"{folder}/__init__.py" in _copies or os.path.exists(f"{folder}/__init__.py")) and folder != "/":
        folder = os.path.dirname(folder)
    return folder


def _leads_to(name: str, path: str) -> bool:
    spec = None if name == "__main__" else importlib.util.find_spec(name)
    return spec is not None and (spec.origin == f"{path}.py" or path in (spec.submodule_search_locations or ()))
