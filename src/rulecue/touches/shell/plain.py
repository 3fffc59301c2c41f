"""A short cut for the commonest command lines, which need no parser: plain words, joined by `&&`, `;` and `|`.

The hook reads every command, and importing the parser and the walker takes longer than all the rest of reading one.
"""

from __future__ import annotations

import os

from rulecue.touches.model import absolute
from rulecue.touches.programs import NO_MATCH, UNKNOWN, Command

_MAX_LENGTH = 2000
_SPECIAL = frozenset("\\$`*?[]{}()<>|&;#!'\"")
_SPECIAL_IN_QUOTES = {"'": frozenset(), '"': frozenset("\\$`")}
_SEPARATORS = ("&&", ";", "|")
_DISCARDS_ERRORS = ("2>&1", "2>/dev/null")
# The words with which the shell itself does something.
_OF_THE_SHELL = (
    " if then elif else fi for select while until do done case esac function time cd pushd popd exit return break "
    "continue eval source . exec builtin command export local declare readonly typeset read unset mapfile readarray "
    "getopts let shift set shopt printf "
)
# The programs that may follow a pipe: whatever comes through it, they do the same to files.
_FILTERS = ("head", "tail", "grep", "rg", "wc", "sort", "uniq", "cut", "sed", "awk", "jq", "cat", "tr", "nl")


def commands(code: str, cwd: str) -> list[Command] | None:
    """None for a command line that needs the parser."""
    code = code.strip(" \n")
    if len(code) > _MAX_LENGTH or not code.isprintable() or NO_MATCH in code or UNKNOWN in cwd:
        return None
    found = []
    words: list[str] = []
    follows_pipe = False
    for token in [*_tokens(code), ";"]:
        if token in _DISCARDS_ERRORS and words:
            continue
        if token not in _SEPARATORS:
            word = _unquoted(token)
            if word is None:
                return None
            words.append(word)
            continue
        if not words or (follows_pipe and words[0] not in _FILTERS):
            return None
        found.append(Command(words, cwd))
        if token != "|" and (folder := _entered_folder(words, cwd)):
            cwd = folder
        elif "=" in words[0] or f" {words[0]} " in _OF_THE_SHELL:
            return None
        words, follows_pipe = [], token == "|"
    return found


def _tokens(code: str) -> list[str]:
    """Cut at the spaces and semicolons that are not in quotes."""
    tokens = [""]
    quote = ""
    for char in code:
        if quote or char not in " ;":
            tokens[-1] += char
        else:
            tokens += [char.strip(), ""]
        if char == quote:
            quote = ""
        elif char in _SPECIAL_IN_QUOTES and not quote:
            quote = char
    return [token for token in tokens if token]


def _unquoted(token: str) -> str | None:
    """None unless the token is a whole word that stands for itself."""
    if _SPECIAL.isdisjoint(token):
        return None if token.startswith("~") else token
    quote, inside = token[0], token[1:-1]
    is_quoted = quote in _SPECIAL_IN_QUOTES and token.endswith(quote) and token.count(quote) == 2
    return inside if is_quoted and _SPECIAL_IN_QUOTES[quote].isdisjoint(inside) else None


def _entered_folder(words: list[str], cwd: str) -> str | None:
    if len(words) != 2 or words[0] != "cd" or words[1].startswith("-"):
        return None
    folder = absolute(words[1], cwd)
    return folder if folder and os.path.isdir(folder) else None
