"""What each cmdlet of the table does to files. Each function returns the cmdlet's output."""

from __future__ import annotations

import os

from rulecue.touches.model import ALTER, APPEND, DELETE, PUT, absolute
from rulecue.touches.powershell import paths
from rulecue.touches.powershell.binding import Bound
from rulecue.touches.powershell.values import Item, Listing, as_lines, as_list, as_text
from rulecue.touches.programs import UNKNOWN, files, trees
from rulecue.touches.programs.disk import Disk, locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.touches.powershell.values import Value

_WHOLE_FILE = {"Path", "LiteralPath", "Raw", "Encoding"}


def get_content(call: Bound, disk: Disk) -> list[Value]:
    output: list[Value] = []
    for name in paths.filtered(call):
        disk.read(name, call.cwd)
        text = disk.text_of(name, call.cwd) if set(call.values) <= _WHOLE_FILE else UNKNOWN
        output += [text] if call.is_on("Raw") else text.removesuffix("\n").split("\n")
    return output


def select_string(call: Bound, disk: Disk) -> list[Value]:
    # Piped text is searched itself. A piped listing is a search through a folder, which names no file.
    piped_files: list[Value] = [value for value in call.piped if isinstance(value, Item)]
    if not call.is_on("Quiet"):
        for name in paths.filtered(call.replace(piped=piped_files)):
            disk.read(name, call.cwd)
    return [UNKNOWN]


def _write_lines(action: str, lines: Value, call: Bound, disk: Disk) -> None:
    text = as_lines(lines, end="" if call.is_on("NoNewline") else "\n")
    for name in paths.filtered(call):
        disk.write(action, name, call.cwd, UNKNOWN if call.is_on("AsByteStream") else text)


def set_content(call: Bound, disk: Disk) -> list[Value]:
    _write_lines(PUT, call.values.get("Value", call.piped), call, disk)
    return _passed_on(call)


def add_content(call: Bound, disk: Disk) -> list[Value]:
    _write_lines(APPEND, call.values.get("Value", call.piped), call, disk)
    return _passed_on(call)


def clear_content(call: Bound, disk: Disk) -> list[Value]:
    _write_lines(PUT, [], call, disk)
    return []


def out_file(call: Bound, disk: Disk) -> list[Value]:
    lines = call.values.get("InputObject", call.piped)
    _write_lines(APPEND if call.is_on("Append") else PUT, lines, call.replace(piped=[]), disk)
    return []


def tee_object(call: Bound, disk: Disk) -> list[Value]:
    out_file(call, disk)
    return call.piped


def export(call: Bound, disk: Disk) -> list[Value]:
    _write_lines(ALTER, [], call.replace(piped=[]), disk)
    return []


def _new_names(call: Bound) -> list[str]:
    names = paths.named(call.replace(piped=[]), wildcards=False)
    if "Name" not in call.values:
        return names
    return [f"{folder}/{paths.with_slashes(call.text('Name'))}" for folder in names or ["."]]


def new_item(call: Bound, disk: Disk) -> list[Value]:
    kind = call.text("ItemType").lower() or "file"
    if "directory".startswith(kind):
        return make_folder(call, disk)
    text = as_lines(call.values.get("Value", call.piped), end="")
    names = _new_names(call)
    for name in names:
        path = locate(name, call.cwd)
        if not "file".startswith(kind):
            # A link.
            disk.write(ALTER, name, call.cwd)
        elif disk.is_file(path) and not call.is_on("Force"):
            # It fails. But a call that is read after it has run finds the file that it made.
            disk.write(APPEND, name, call.cwd)
        else:
            disk.write(PUT, name, call.cwd, text)
        if path and call.is_on("Force"):
            disk.make_folder(os.path.dirname(path))
    return _items(names, call.cwd)


def new_temporary_file(call: Bound, disk: Disk) -> list[Value]:
    return _items([disk.scratch_file("")], call.cwd)


def make_folder(call: Bound, disk: Disk) -> list[Value]:
    names = _new_names(call)
    for name in names:
        disk.make_folder(locate(name, call.cwd))
    return _items(names, call.cwd)


def remove_item(call: Bound, disk: Disk) -> list[Value]:
    recursive = call.is_on("Recurse")
    for name in paths.named(call):
        folder = locate(name, call.cwd)
        if recursive and paths.has_filters(call) and folder and disk.is_folder(folder):
            for file in trees.files_below(folder, disk, lambda file: paths.passes_filters(file, call)):
                disk.write(DELETE, f"./{file}", folder)
        elif paths.passes_filters(name, call):
            files.remove(name, call.cwd, disk, recursive=recursive)
    return []


def _destination(name: str, call: Bound, disk: Disk) -> str:
    target = paths.with_slashes(call.text("Destination")) or "."
    is_into = target.endswith("/") or disk.is_folder(locate(target, call.cwd))
    return files.name_inside(target, name) if is_into else target


def copy_item(call: Bound, disk: Disk) -> list[Value]:
    for name in paths.filtered(call):
        files.copy(name, _destination(name, call, disk), call.cwd, disk, recursive=call.is_on("Recurse"))
    return _passed_on(call)


def move_item(call: Bound, disk: Disk) -> list[Value]:
    for name in paths.filtered(call):
        files.move(name, _destination(name, call, disk), call.cwd, disk)
    return _passed_on(call)


def rename_item(call: Bound, disk: Disk) -> list[Value]:
    new_name = os.path.basename(paths.with_slashes(call.text("NewName")))
    for name in paths.named(call) if new_name else []:
        folder = UNKNOWN if name == UNKNOWN else os.path.dirname(name.rstrip("/")) or "."
        files.move(name, f"{folder}/{new_name}", call.cwd, disk)
    return _passed_on(call)


def _passed_on(call: Bound) -> list[Value]:
    return [UNKNOWN] if call.is_on("PassThru") else []


def _items(names: list[str], cwd: str) -> list[Value]:
    return [Item(absolute(name, cwd) or UNKNOWN) for name in names]


def get_item(call: Bound, disk: Disk) -> list[Value]:
    return _items(paths.filtered(call), call.cwd)


def get_child_item(call: Bound, disk: Disk) -> list[Value]:
    return [Listing(lambda: paths.children(call, disk))]


def get_location(call: Bound, disk: Disk) -> list[Value]:
    return [Item(call.cwd)]


def join_path(call: Bound, disk: Disk) -> list[Value]:
    given = [call.values.get(name, []) for name in ("ChildPath", "AdditionalChildPath")]
    below = [as_text(each) for value in given for each in as_list(value)]
    return ["/".join([as_text(folder), *below]) for folder in as_list(call.values.get("Path", call.piped))]


def split_path(call: Bound, disk: Disk) -> list[Value]:
    part = os.path.basename if call.is_on("Leaf") else os.path.dirname
    return [UNKNOWN if name.startswith(UNKNOWN) else part(name) for name in paths.named(call, wildcards=False)]


def out_string(call: Bound, disk: Disk) -> list[Value]:
    return [as_lines(call.piped, end="" if call.is_on("NoNewline") else "\n")]


def nothing(call: Bound, disk: Disk) -> list[Value]:
    return []
