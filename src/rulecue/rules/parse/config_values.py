"""Checks and converts the value of each setting. `READERS` has a function for each key."""

from __future__ import annotations

import os

from rulecue.core import HOST_NAMES
from rulecue.core.records import Record
from rulecue.core.settings import AUTO, Settings
from rulecue.rules.formats import ANCHORED, COMMON, FORMATS, MARKDOWN
from rulecue.rules.parse.glob_compiler import BadPattern, compile_pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeAlias

    from rulecue.rules.model import Pattern

    # None is a mapping, which no setting takes.
    Value: TypeAlias = str | list[str] | None

_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_HOME_VARIABLES = ("$HOME", "${HOME}", "%USERPROFILE%")


class BadValue(Exception):
    """A value is not one that its setting takes. The argument says what the setting does take."""


class ValueContext(Record):
    # Where relative paths start.
    folder: str
    is_personal: bool
    # Gains each item of a list that is left out, with what the list takes.
    dropped: list[tuple[str, str]]


def _word(value: Value) -> str:
    return value.strip().lower() if isinstance(value, str) else ""


def _list(value: Value, context: ValueContext, read_item: Callable[[str], str]) -> list[str]:
    """Read a list, or a text with commas. A bad item is dropped, and the value is bad only if none is left."""
    if value is None:
        raise BadValue("a list")
    kept = []
    for item in value if isinstance(value, list) else _split(value):
        try:
            if item.strip():
                kept.append(read_item(item.strip()))
        except BadValue as error:
            context.dropped.append((item.strip(), str(error)))
    if context.dropped and not kept:
        item, expected = context.dropped[0]
        raise BadValue(expected if f"`{item}`" in expected else f"{expected}, which `{item}` is not in")
    return kept


def _split(text: str) -> list[str]:
    """Split a text at the commas that are not inside a pattern's braces."""
    items = [""]
    for part in text.split(","):
        if items[-1].count("{") > items[-1].count("}"):
            items[-1] += "," + part
        else:
            items.append(part)
    return items


def _names(value: Value, context: ValueContext, known: dict[str, str], expected: str) -> list[str]:
    """Read a list of known names in any letter case. `known` maps each, in lower case, to its proper spelling."""

    def read_name(item: str) -> str:
        if item.lower() not in known:
            raise BadValue(expected)
        return known[item.lower()]

    return _list(value, context, read_name)


def _boolean(value: Value, _context: ValueContext) -> bool:
    if _word(value) not in _BOOLEANS:
        raise BadValue("true or false")
    return _BOOLEANS[_word(value)]


def _number(least: int) -> Callable[[Value, ValueContext], int]:
    def read_number(value: Value, _context: ValueContext) -> int:
        digits = _word(value).replace("_", "")
        if not (digits.isdecimal() and len(digits) < 16 and int(digits) >= least):
            raise BadValue(f"a whole number, {least} or more, in digits alone")
        return int(digits)

    return read_number


def _hold_chars(value: Value, context: ValueContext) -> int | str:
    if _word(value) == AUTO:
        return AUTO
    try:
        return _number(0)(value, context)
    except BadValue as error:
        raise BadValue(f"`{AUTO}` or {error}") from None


def _tools(value: Value, context: ValueContext) -> list[str]:
    known = {name.lower(): name for name in Settings.tools} | {"notebookedit": "Edit"}
    return _names(value, context, known, f"a list out of {', '.join(Settings.tools)}")


def _hold(value: Value, context: ValueContext) -> bool | list[str]:
    if _word(value) in _BOOLEANS:
        return _boolean(value, context)
    expected = f"true, false or a list out of {', '.join(HOST_NAMES)}"
    return _names(value, context, {name: name for name in HOST_NAMES}, expected)


def _sources(value: Value, context: ValueContext) -> list[str]:
    """Read a list of format names and folders. Each folder gets a trailing slash."""

    def read_source(item: str) -> str:
        if item.lower() in FORMATS:
            return item.lower()
        written = item.replace("\\", "/")
        for variable in _HOME_VARIABLES:
            if written.startswith(variable):
                written = "~" + written.removeprefix(variable)
        folder = os.path.normpath(os.path.expanduser(written))
        real = os.path.realpath(os.path.join(context.folder, folder))
        if not context.is_personal:
            if written.startswith("~"):
                raise BadValue(f"folders inside the project; only a person's own configuration may name `{item}`")
            is_inside = real.startswith(os.path.join(context.folder, "")) and not os.path.isabs(folder)
            if not is_inside or ".git" in real[len(context.folder) :].lower().split(os.sep):
                raise BadValue(f"folders inside the project, which `{item}` is not")
        if "/" not in written and not os.path.isdir(real):
            raise BadValue(f"folders, or formats out of {', '.join(FORMATS)}; `{item}` is neither")
        return folder.replace(os.sep, "/") + "/"

    return _list(value, context, read_source)


def _search(value: Value, context: ValueContext) -> list[str]:
    """Read a list of folders and Markdown files of the project. Each folder gets a trailing slash."""

    def read_place(item: str) -> str:
        path = os.path.normpath(item.replace("\\", "/")).replace(os.sep, "/")
        names = path.lower().split("/")
        if os.path.isabs(path) or path.startswith("~") or ".." in names or ".git" in names or "*" in path:
            raise BadValue(f"folders and files inside the project, without wildcards, which `{item}` is not")
        return path if path.lower().endswith(MARKDOWN) else path + "/"

    return _list(value, context, read_place)


def exclusion(written: str) -> Pattern:
    """Compile an item of `exclude`. A leading `~` is a literal name, since personal rules are shown that way."""
    return compile_pattern("./" + written if written.startswith("~/") else written, 1, COMMON)


def checkout_pattern(written: str) -> Pattern:
    """Compile an item of `checkouts`."""
    return compile_pattern(written, 1, ANCHORED)


def _patterns(compile_item: Callable[[str], Pattern]) -> Callable[[Value, ValueContext], list[str]]:
    """Return a reader for a list of patterns that `compile_item` must accept."""

    def read_pattern(item: str) -> str:
        written = item.replace("\\", "/")
        try:
            compile_item(written)
        except BadPattern as error:
            raise BadValue(f"patterns of paths in the project; `{item}` is none, because {error.args[0]}") from None
        return written

    return lambda value, context: _list(value, context, read_pattern)


READERS: dict[str, Callable[[Value, ValueContext], object]] = {
    "enabled": _boolean,
    "max_spec_chars": _number(0),
    "max_total_chars": _number(0),
    "refresh_window_seconds": _number(0),
    "tools": _tools,
    "hold": _hold,
    "max_hold_chars": _hold_chars,
    "max_pages": _number(1),
    "max_whole_chars": _number(0),
    "search": _search,
    "sources": _sources,
    "exclude": _patterns(exclusion),
    "checkouts": _patterns(checkout_pattern),
    "always_on": _boolean,
    "scan": _boolean,
    "notify": _boolean,
}
