"""Backslash escapes and formats, as `$'...'`, `echo -e` and `printf` read them."""

from __future__ import annotations

import re

from rulecue.touches.programs import UNKNOWN, UNKNOWN_WORD

_LETTERS = {"a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "\\": "\\"}
_MAX_OUTPUT = 1 << 22


def unescape(text: str, quotes: str = "'\"", *, is_echoed: bool = False) -> str:
    """`quotes` are those that lose a backslash before them. For `echo`, an octal number starts with a zero."""

    def replacement(escape: re.Match[str]) -> str:
        code = escape[1]
        if code[0] in "01234567":
            return _byte(int(code, 8))
        if len(code) > 1:
            return _byte(int(code[1:], 16)) if code[0] == "x" else chr(int(code[1:], 16))
        return code if code in quotes else _LETTERS.get(code, escape[0])

    octal = "0[0-7]{0,3}" if is_echoed else "[0-7]{1,3}"
    return re.sub(rf"\\({octal}|x[0-9a-fA-F]{{1,2}}|u[0-9a-fA-F]{{1,4}}|[^\d\n])", replacement, text)


def _byte(value: int) -> str:
    """Past ASCII, a byte is only a piece of some character."""
    return chr(value) if value < 128 else UNKNOWN


def printf(template: str, values: list[str]) -> str:
    if len(template) * len(values) > _MAX_OUTPUT:
        return UNKNOWN
    unused = values[::-1]

    def fill(conversion: re.Match[str]) -> str:
        form = conversion[0]
        if form == "%%":
            return "%"
        value = unused.pop() if unused else ""
        if form == "%s" or (form == "%d" and value.isdecimal()):
            return value
        if re.fullmatch(r"%0\dd", form) and re.fullmatch(r"[1-9][0-9]*|0", value):
            return value.zfill(int(form.strip("%d")))
        if form == "%b":
            return unescape(value, quotes="")
        return UNKNOWN_WORD if form.endswith("d") else UNKNOWN

    # The template is used again for as long as it takes values and some are left.
    template = unescape(template)
    output = []
    while True:
        left = len(unused)
        output.append(re.sub(r"%(?:%|[-+ #0-9.]*[a-zA-Z])", fill, template))
        if len(unused) in (0, left):
            return "".join(output)
