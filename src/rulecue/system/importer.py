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


def install() -> None:
    sys.meta_path.insert(0, _Importer())


class _Importer:
    def find_spec(self, name: str, path: "Sequence[str] | None", target: object = None) -> ModuleSpec | None:
        if not path or not name.startswith("rulecue."):
            return None
        folder, stem = path[0], name.rpartition(".")[2]
        spec = ModuleSpec(name, self)  # type: ignore[arg-type]
        if not os.access(f"{folder}{os.sep}{stem}.py", os.F_OK):
            folder, stem = f"{folder}{os.sep}{stem}", "__init__"
            spec.submodule_search_locations = [folder]
        spec.origin = f"{folder}{os.sep}{stem}.py"
        spec.cached = f"{folder}{os.sep}__pycache__{os.sep}{stem}{_COMPILED_ENDING}"
        spec.has_location = True
        try:
            header = _header_for(os.stat(spec.origin))
            with open(spec.cached, "rb", buffering=0) as file:
                compiled = file.read()
        except OSError:
            return None
        if not compiled.startswith(header):
            return None
        spec.loader_state = marshal.loads(compiled[len(header) :])
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        """None asks for an ordinary module."""

    def exec_module(self, module: "ModuleType") -> None:
        assert module.__spec__
        exec(module.__spec__.loader_state, vars(module))


def _header_for(source: os.stat_result) -> bytes:
    """How a compiled file starts if it is up to date, by PEP 552: no flags, then the source's time and size."""
    seconds = int(source.st_mtime) & 0xFFFFFFFF
    return MAGIC_NUMBER + bytes(4) + seconds.to_bytes(4, "little") + source.st_size.to_bytes(4, "little")
