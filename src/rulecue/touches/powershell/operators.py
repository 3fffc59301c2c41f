"""The operators, members and methods with which scripts build paths and texts. Any other gives UNKNOWN."""

from __future__ import annotations

import os
import re

from rulecue.touches.powershell.values import Item, as_list, as_one, as_text, is_known, items
from rulecue.touches.programs import UNKNOWN, UNKNOWN_WORD

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.touches.powershell.values import Value

MAX_ELEMENTS = 1000
_MAX_TEXT = 1 << 21


def binary(operator: str, left: Value, right: Value) -> Value:
    if operator == "+":
        return _add(left, right)
    if operator == "-join":
        return _joined(as_text(right), left)
    if operator == "-split" and re.fullmatch(r"[ ,;:/\n]", as_text(right)):
        return _split(left, as_text(right))
    if operator == "-f":
        return _formatted(as_text(left), as_list(right))
    if operator in ("-replace", "-ireplace", "-creplace"):
        return as_one([_replaced(as_text(each), as_list(right), operator) for each in as_list(left)])
    if operator == ".." and isinstance(left, int) and isinstance(right, int) and 0 <= right - left < MAX_ELEMENTS:
        return list(range(left, right + 1))
    return UNKNOWN_WORD if operator in ("..", "-") else UNKNOWN


def _add(left: Value, right: Value) -> Value:
    if isinstance(left, list):
        both = left + as_list(right)
        return both if len(both) <= MAX_ELEMENTS else UNKNOWN
    if isinstance(left, int):
        return left + right if isinstance(right, int) else UNKNOWN_WORD
    return as_text(left) + as_text(right)


def _split(value: Value, separator: str) -> Value:
    if not isinstance(value, str) or UNKNOWN in value or value.count(separator) >= MAX_ELEMENTS:
        return UNKNOWN
    return [*value.split(separator)]


def _joined(separator: str, values: Value) -> str:
    texts = [as_text(each) for each in as_list(values)]
    return separator.join(texts) if len(separator) * len(texts) <= _MAX_TEXT else UNKNOWN


def _formatted(template: str, values: list[Value]) -> str:
    def fill(field: re.Match[str]) -> str:
        if not field["position"]:
            return field[0][0]
        position = int(field["position"])
        return UNKNOWN_WORD if field["format"] or position >= len(values) else as_text(values[position])

    if template.count("{") * len(as_text(values)) > _MAX_TEXT:
        return UNKNOWN
    return re.sub(r"\{\{|\}\}|\{(?P<position>\d{1,3})(?P<format>[,:][^{}]*)?\}", fill, template)


def _replaced(text: str, operands: list[Value], operator: str) -> str:
    """Only a pattern that is plain text, perhaps anchored: any other could take any time to match."""
    pattern, replacement, *_ = [*map(as_text, operands), "", ""]
    is_plain = re.fullmatch(r"\^?(?:[^\\^$|?*+()\[\]{}]|\\\W)+\$?", pattern)
    if not is_plain or "$" in replacement or UNKNOWN in text + pattern or len(text) * len(replacement) > _MAX_TEXT:
        return UNKNOWN
    flags = re.NOFLAG if operator == "-creplace" else re.IGNORECASE
    return re.sub(pattern, lambda _: replacement, text, flags=flags)


def index(owner: Value, key: Value) -> Value:
    if isinstance(owner, dict):
        return _entry(owner, as_text(key))
    if isinstance(owner, list) and isinstance(key, int) and -len(owner) <= key < len(owner) and is_known(owner):
        return owner[key]
    return UNKNOWN


def _entry(table: dict[str, Value], key: str) -> Value:
    return next((value for name, value in table.items() if name.lower() == key.lower()), UNKNOWN)


def member(owner: Value, name: str) -> Value:
    if isinstance(owner, dict):
        return list(owner) if name == "keys" else _entry(owner, name)
    if name in ("count", "length"):
        return UNKNOWN_WORD
    return as_one([_of_item(each.path, name) if isinstance(each, Item) else UNKNOWN for each in items(owner)])


def _of_item(path: str, name: str) -> Value:
    folder, file = os.path.split(path)
    stem, extension = os.path.splitext(file)
    members: dict[str, Value] = {
        "fullname": path,
        "path": path,
        "providerpath": path,
        "name": file,
        "basename": stem,
        "extension": extension,
        "directoryname": folder,
        "directory": Item(folder),
        "parent": Item(folder),
    }
    return members.get(name, UNKNOWN) if UNKNOWN not in path else UNKNOWN


def method(owner: Value, name: str, arguments: list[Value]) -> Value:
    text = as_text(owner)
    if name == "tostring":
        return UNKNOWN_WORD if arguments else text
    if isinstance(owner, dict) and name == "getenumerator":
        return [{"key": key, "name": key, "value": value} for key, value in owner.items()]
    if not isinstance(owner, str) or not is_known([owner, *arguments]):
        return UNKNOWN
    match name, [as_text(argument) for argument in arguments]:
        case "replace", [old, new] if old and text.count(old) * len(new) <= _MAX_TEXT:
            return text.replace(old, new)
        case "split", [separator] if len(separator) == 1:
            return _split(text, separator)
        case "trim", []:
            return text.strip()
        case "trimstart", []:
            return text.lstrip()
        case "trimend", []:
            return text.rstrip()
        case "tolower", []:
            return text.lower()
        case "toupper", []:
            return text.upper()
    return UNKNOWN
