"""Reads the parts of a payload. Payloads are not trusted to have any shape."""

from __future__ import annotations

from rulecue.core.events import PATCH, READ, SHELL, Call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_RANGE_KEYS = ("offset", "limit", "start_line", "end_line", "view_range")
_MAX_ID = 500


def string(source: object, *keys: str) -> str:
    """The first of these keys that holds text."""
    if isinstance(source, dict):
        for key in keys:
            if isinstance(value := source.get(key), str) and value:
                return value
    return ""


def identifier(source: object, *keys: str) -> str:
    """An id that is safe to store, whatever it held."""
    return string(source, *keys)[:_MAX_ID].encode("utf-8", "backslashreplace").decode()


def texts(value: object) -> list[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in texts(item)]
    return [value] if isinstance(value, str) else []


def tool_call(tools: Mapping[str, str], name: str, arguments: object, *path_keys: str) -> Call | None:
    """A call from a tool's name and arguments. `tools` gives the kind of each tool that touches files."""
    kind = tools.get(name)
    if kind in (SHELL, PATCH):
        text = arguments if isinstance(arguments, str) else string(arguments, "command", "patchText", "patch", "input")
        return Call(kind, text, change=text) if text else None
    if not kind or not isinstance(arguments, dict) or not (path := string(arguments, *path_keys)):
        return None
    if kind == READ:
        return Call(kind, path, ranged=any(arguments.get(key) for key in _RANGE_KEYS))
    others = [value for key, value in arguments.items() if key not in path_keys]
    return Call(kind, path, change="\n".join(texts(others)))
