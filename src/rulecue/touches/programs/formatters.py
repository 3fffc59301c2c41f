"""The files that a formatter rewrites."""

from __future__ import annotations

import os

from rulecue.touches.model import FORMAT, absolute
from rulecue.touches.programs import NO_MATCH, trees
from rulecue.touches.programs.arguments import Invocation
from rulecue.touches.programs.disk import Disk, looks_like_file

_MAX_ALTERNATIVES = 50
_MAX_PATTERN = 1024
# The others take a pattern that reaches them for a file's name.
_EXPAND_PATTERNS = (
    *("prettier", "eslint", "stylelint", "standard", "markdownlint", "oxfmt", "dprint", "deno", "taplo"),
    *("ktlint", "rubocop", "mix", "swiftformat"),
)


def run(call: Invocation, disk: Disk) -> None:
    # `cargo fmt -- --check` passes options on.
    if call.arguments.has(call.program.in_place) and not {*call.operands} & {*call.program.idle.split()}:
        disk.tidied = True
        for path in _files(call, disk):
            disk.write(FORMAT, path, call.cwd)


def _files(call: Invocation, disk: Disk) -> list[str]:
    paths: list[str] = []
    for operand in call.operands:
        name = operand.replace(NO_MATCH, "")
        path = absolute(name, call.cwd)
        if path and disk.is_file(path):
            paths.append(path)
        elif call.name.startswith(_EXPAND_PATTERNS) and set(name) & set("*?{!"):
            matches = _matching(name.removeprefix("!"), call.cwd, disk)
            paths = [path for path in paths if path not in matches] if name.startswith("!") else paths + matches
        elif path and looks_like_file(operand) and not name.startswith("-"):
            # An earlier part of the command may make it. Any other word is a folder, or the value of some option.
            paths.append(path)
    return paths


def _matching(pattern: str, cwd: str, disk: Disk) -> list[str]:
    import bracex

    try:
        alternatives = bracex.expand(pattern[:_MAX_PATTERN], limit=_MAX_ALTERNATIVES)
    except (bracex.ExpansionLimitException, ValueError, OverflowError):
        return []
    # One walk serves all the alternatives that start in the same folder.
    by_folder: dict[str, list[list[str]]] = {}
    for alternative in alternatives:
        start, rest = trees.split_pattern(alternative)
        if folder := absolute(start, cwd):
            by_folder.setdefault(folder, []).append(rest.split("/"))
    return [path for folder, patterns in by_folder.items() for path in _matching_below(folder, patterns, disk)]


def _matching_below(folder: str, patterns: list[list[str]], disk: Disk) -> list[str]:
    def is_wanted(file: str) -> bool:
        return any(trees.matches_glob(segments, file.split("/")) for segments in patterns)

    return [os.path.normpath(os.path.join(folder, file)) for file in trees.files_below(folder, disk, is_wanted)]
