"""What the few commands whose output can be known print."""

from __future__ import annotations

import os
import re

from rulecue.touches.shell.scanner import unescape
from rulecue.touches.shell.syntax import UNKNOWN


def printed(words: list[str], cwd: str, stdin: str) -> str:
    name, *arguments = words
    if words in (["cat"], ["cat", "-"]) or name == "tee":
        return stdin
    if name == "pwd":
        return cwd + "\n"
    if name == "echo":
        flags = arguments.pop(0) if arguments[:1] in (["-n"], ["-e"], ["-en"], ["-ne"]) else ""
        line = " ".join(arguments)
        return (unescape(line) if "e" in flags else line) + "\n" * ("n" not in flags)
    if name == "printf" and arguments:
        return _printf(unescape(arguments[0]), arguments[1:])
    if name in ("dirname", "basename") and arguments and UNKNOWN not in arguments[0] and arguments[0][:1] != "-":
        folder, file = os.path.split(arguments[0].rstrip("/"))
        return (folder or ".") if name == "dirname" else file.removesuffix("".join(arguments[1:2]))
    if words == ["git", "rev-parse", "--show-toplevel"] and UNKNOWN not in cwd:
        from rulecue.system.checkouts import find_root

        return find_root(cwd)
    return UNKNOWN


def _printf(template: str, values: list[str]) -> str:
    first, *rest = re.split(r"%s", template)
    if "%" in first or any("%" in part for part in rest) or len(template) * len(values) > 1 << 22:
        return UNKNOWN
    output = []
    for start in range(0, max(len(values), 1), len(rest) or len(values) + 1):
        output += [first, *(("".join(values[at : at + 1]) + part) for at, part in enumerate(rest, start))]
    return "".join(output)
