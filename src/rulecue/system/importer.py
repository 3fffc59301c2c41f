"""Loads rulecue's own modules for the hook, in two thirds of the usual time.

An event imports dozens of small modules, and finding them costs Python more than running them. This reads the same
compiled files, checked against their sources in the same way, and leaves any other case to Python.
"""

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from importlib.util import MAGIC_NUMBER
    from types import ModuleType
else:
    # The same objects, without the 2 ms that importlib takes to load.
    from _frozen_importlib import ModuleSpec
    from _frozen_importlib_external import MAGIC_NUMBER

_COMPILED_ENDING = f".{sys.implementation.cache_tag}.pyc"
_MOST_BYTES = 100_000
_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0)


def install() -> None:
    sys.meta_path.insert(0, _Importer())


class _Importer:
    def find_spec(self, name: str, path: "Sequence[str] | None", target: object = None) -> ModuleSpec | None:
        if not path or not name.startswith("rulecue."):
            return None
        spec = ModuleSpec(name, self)  # type: ignore[arg-type]
        folder, stem = path[0], name.rpartition(".")[2]
        try:
            try:
                source = os.stat(f"{folder}{os.sep}{stem}.py")
            except FileNotFoundError:
                folder, stem = f"{folder}{os.sep}{stem}", "__init__"
                source = os.stat(f"{folder}{os.sep}{stem}.py")
                spec.submodule_search_locations = [folder]
            spec.cached = f"{folder}{os.sep}__pycache__{os.sep}{stem}{_COMPILED_ENDING}"
            compiled = _read(spec.cached)
        except OSError:
            return None
        header = _header_for(source)
        if not compiled.startswith(header) or len(compiled) == _MOST_BYTES:
            return None
        spec.origin, spec.has_location = f"{folder}{os.sep}{stem}.py", True
        spec.loader_state = marshal.loads(compiled[len(header) :])
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        """None asks for an ordinary module."""

    def exec_module(self, module: "ModuleType") -> None:
        assert module.__spec__
        exec(module.__spec__.loader_state, vars(module))


def _read(path: str) -> bytes:
    """In three system calls, where `open` makes seven."""
    descriptor = os.open(path, _READING)
    try:
        return os.read(descriptor, _MOST_BYTES)
    finally:
        os.close(descriptor)


def _header_for(source: os.stat_result) -> bytes:
    """How a compiled file starts if it is up to date, by PEP 552: no flags, then the source's time and size."""
    seconds = int(source.st_mtime) & 0xFFFFFFFF
    return MAGIC_NUMBER + bytes(4) + seconds.to_bytes(4, "little") + source.st_size.to_bytes(4, "little")
