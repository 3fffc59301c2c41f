"""Reads a regular expression just far enough to spare the hook from compiling it.

Importing the `regex` package costs as much as starting Python. So the index keeps two facts about each expression:
texts that any match must hold, and the length up to which no input can make it slow. An expression with syntax that
is not known here has neither, and is simply always run under a timeout.
"""

from __future__ import annotations

import bisect
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from rulecue.rules.model import Expression

MAX_LENGTH = 2000
# Compiling writes out `x{n}` n times, and no timeout covers that.
_MAX_WRITTEN_OUT = 20_000
_MAX_DEPTH = 50
# A few hundredths of a second.
_SAFE_STEPS = 20_000_000
_TOKEN = re.compile(
    r"""(?P<literal> \\[^A-Za-z0-9] | [^\\\[(){|.^$*+?] | \{(?![\d,eids]) )
    | (?P<single> \\[dDsSwWtbB] | [.^$] | \[\^?+\]?+(?: \\[^A-Za-z0-9] | \\[dDsSwWt] | (?!--|&&|\|\||~~)[^\]\[\\] )*+\]
        | \A\(\?[ism]+\) )
    | (?P<repeat> (?: [*+?] | \{(?=,?\d|,\})(?P<least>\d{0,10})(?:,\d*)?\} ) [?+]? )
    | (?P<look> \(\?<?[=!] )
    | (?P<group> \(\?(?: [ism]*: | > | P?<\w+> ) | \((?![?*]) )
    | (?P<bar> \| ) | (?P<close> \) )
    | (?P<odd_group> \( ) | (?P<odd> \\. | \[\^?+\]?+(?:\\.|[^\]\\])*+\] | . )""",
    re.VERBOSE | re.DOTALL,
)


class TooLarge(Exception):
    """The argument is the cause."""


@dataclass(frozen=True)
class _Part:
    # The one character that it matches, if it is a literal.
    literal: str = ""
    needles: tuple[str, ...] = ()
    # How many ways its alternatives give, and how many repeats in a row can each stop anywhere.
    ways: float = 1
    repeats: int = 0
    written_out: int = 1
    is_group: bool = False


def read(source: str, line: int) -> Expression:
    if len(source) > MAX_LENGTH:
        raise TooLarge(f"it is over {MAX_LENGTH:,} characters")
    tokens = list(_TOKEN.finditer(source))
    whole = _alternatives(iter(tokens), depth=0)
    if whole.written_out > _MAX_WRITTEN_OUT:
        raise TooLarge(f"its counted repeats come to over {_MAX_WRITTEN_OUT:,} characters")
    kinds = [token.lastgroup for token in tokens]
    if "odd" in kinds or "odd_group" in kinds or kinds.count("close") != kinds.count("group") + kinds.count("look"):
        return Expression(source, line)
    return Expression(source, line, whole.needles, _safe_length(whole))


def _alternatives(tokens: Iterator[re.Match[str]], depth: int) -> _Part:
    """Reads up to the bracket that closes the group."""
    if depth > _MAX_DEPTH:
        raise TooLarge(f"its groups are over {_MAX_DEPTH} deep")
    branches: list[list[_Part]] = [[]]
    for token in tokens:
        kind, parts = token.lastgroup, branches[-1]
        if kind == "close" and depth:
            break
        if kind == "bar":
            branches.append([])
        elif kind == "repeat" and parts:
            parts.append(_repeated(parts.pop(), token))
        elif kind in ("group", "odd_group"):
            parts.append(_alternatives(tokens, depth + 1))
        elif kind == "look":
            inner = _alternatives(tokens, depth + 1)
            parts.append(_Part("", (), inner.ways, inner.repeats, inner.written_out, is_group=True))
        else:
            parts.append(_Part(token[0][-1] if kind == "literal" else ""))

    needles = [_best_needles(parts) for parts in branches]
    return _Part(
        needles=tuple(needle for each in needles for needle in each) if all(needles) else (),
        ways=sum(math.prod(float(part.ways) for part in parts) for parts in branches),
        repeats=max(sum(part.repeats for part in parts) for parts in branches),
        written_out=sum(part.written_out for parts in branches for part in parts),
        is_group=True,
    )


def _repeated(part: _Part, token: re.Match[str]) -> _Part:
    least = 1 if token[0][0] == "+" else int(token["least"] or 0)
    needles = _best_needles([part]) if least else ()
    written_out = part.written_out * max(least, 1)
    if token[0][0] == "?":
        return _Part("", needles, part.ways + 1, part.repeats, written_out, is_group=True)
    if part.is_group:
        # This is the shape that runs away: `(a+)+`, `(a|aa)*`.
        return _Part("", needles, math.inf, part.repeats, written_out, is_group=True)
    is_exact = token[0][0] == "{" and "," not in token[0]
    return _Part("", needles, 1, 0 if is_exact else 1, written_out, is_group=True)


def _best_needles(parts: list[_Part]) -> tuple[str, ...]:
    """Of the texts that a sequence needs, the choice whose shortest is longest."""
    runs = [""]
    for part in parts:
        if part.literal:
            runs[-1] += part.literal.casefold()
        else:
            runs.append("")
    choices = [(run,) for run in runs if run] + [part.needles for part in parts if part.needles]
    return max(choices, key=lambda needles: min(map(len, needles)), default=())


def _safe_length(whole: _Part) -> int:
    def steps(length: int) -> float:
        # A search tries each start, and from it each place where each repeat may stop.
        return math.comb(length + whole.repeats + 1, whole.repeats + 1) * whole.ways * whole.written_out

    if whole.repeats > 10:
        return 0
    return max(0, bisect.bisect_right(range(_SAFE_STEPS), float(_SAFE_STEPS), key=steps) - 1)
