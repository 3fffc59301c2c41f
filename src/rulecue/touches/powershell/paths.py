"""The files that a cmdlet's path parameters name."""

from __future__ import annotations

import glob
import itertools
import os
import re
from fnmatch import fnmatchcase

from rulecue.touches.model import absolute
from rulecue.touches.powershell.binding import Bound
from rulecue.touches.powershell.values import Item, as_list, as_text, items
from rulecue.touches.programs import UNKNOWN, trees
from rulecue.touches.programs.disk import Disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.touches.powershell.values import Value

_MAX_MATCHES = 1000


def with_slashes(name: str) -> str:
    """PowerShell takes either separator on every system, and `~` for the home folder."""
    name = name.replace("\\", "/")
    return os.path.expanduser(name) if name == "~" or name.startswith("~/") else name


def is_of_a_file(name: str) -> bool:
    """Env:PATH and HKLM:/Software are items of other kinds, and NUL is none."""
    return name.lower() != "nul" and not re.match(r"[A-Za-z]{2,}:", name)


def expand(name: str, cwd: str) -> list[str]:
    """Brackets are wildcards too, unless a backtick escapes them. A pattern that matches nothing names nothing."""
    if UNKNOWN in name or not trees.has_wildcard(name):
        return [name]
    if UNKNOWN in cwd and not os.path.isabs(name):
        return [UNKNOWN]
    pattern = re.sub(r"`(.)", lambda escaped: glob.escape(escaped[1]), name)
    try:
        return sorted(itertools.islice(glob.iglob(pattern, root_dir=None if UNKNOWN in cwd else cwd), _MAX_MATCHES))
    except (ValueError, re.error):
        return []


def named(call: Bound, *, wildcards: bool = True) -> list[str]:
    """By -LiteralPath, by -Path, or else by the pipeline."""
    names = []
    for value in items(call.values.get("LiteralPath", call.values.get("Path", call.piped))):
        name = with_slashes(as_text(value))
        is_literal = not wildcards or isinstance(value, Item) or "LiteralPath" in call.values
        if is_of_a_file(name):
            names += [name] if is_literal else expand(name, call.cwd)
    return names


def has_filters(call: Bound) -> bool:
    return any(name in call.values for name in ("Filter", "Include", "Exclude"))


def passes_filters(name: str, call: Bound) -> bool:
    def matches(parameter: str) -> bool:
        file = os.path.basename(name).lower()
        return any(fnmatchcase(file, as_text(pattern).lower()) for pattern in as_list(call.values[parameter]))

    if "Exclude" in call.values and matches("Exclude"):
        return False
    return all(matches(parameter) for parameter in ("Filter", "Include") if parameter in call.values)


def filtered(call: Bound) -> list[str]:
    return [name for name in named(call) if passes_filters(name, call)]


def children(call: Bound, disk: Disk) -> list[Value]:
    """What Get-ChildItem lists. With -Recurse, only the files."""
    if any(name in call.values for name in ("Name", "Depth", "Attributes", "Hidden")):
        return [UNKNOWN]
    if not call.piped and "Path" not in call.values and "LiteralPath" not in call.values:
        call = call.replace(piped=["."])
    folder, pattern = os.path.split(with_slashes(call.text("Path")))
    if call.is_on("Recurse") and set(pattern) & set("*?") and "Filter" not in call.values:
        # `Get-ChildItem src/*.py -Recurse` looks for the pattern at every depth.
        call = call.replace(values=call.values | {"Path": folder or ".", "Filter": pattern})
    found: list[Value] = []
    for name in named(call):
        path = absolute(name, call.cwd)
        if not path or (call.is_on("Recurse") and call.is_on("Directory")):
            return [UNKNOWN]
        # A folder that a wildcard found is listed itself, and not what is in it.
        is_opened = disk.is_folder(path) and (call.is_on("Recurse") or not trees.has_wildcard(pattern))
        paths = _inside(path, call, disk) if is_opened else [path]
        found += [Item(each) for each in paths if _is_listed(each, call, disk)]
    return found


def _inside(folder: str, call: Bound, disk: Disk) -> list[str]:
    if call.is_on("Recurse"):
        names = trees.files_below(folder, disk, lambda name: passes_filters(name, call))
    else:
        names = expand("*", folder)
    return [os.path.normpath(os.path.join(folder, name)) for name in names]


def _is_listed(path: str, call: Bound, disk: Disk) -> bool:
    unwanted_kind = "File" if disk.is_folder(path) else "Directory"
    return not call.is_on(unwanted_kind) and passes_filters(path, call)
