"""Runs users' expressions within a budget of processor time. One that fails is dropped, and the rest go on."""

from __future__ import annotations

import re
import time

from rulecue.core.problems import ERROR, WARNING, Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rulecue.rules.model import Expression

# For one expression, and for all of an event's. The hook has five seconds in all.
SECONDS_EACH, SECONDS_IN_ALL = 0.25, 1.0


class Dropped(Exception):
    """The expression has no answer. `Matcher.problems` says why."""


class Matcher:
    def __init__(self, seconds_each: float = SECONDS_EACH, seconds_in_all: float = SECONDS_IN_ALL) -> None:
        self.problems: list[Problem] = []
        self._seconds_each = seconds_each
        self._seconds_in_all = seconds_in_all
        # Set at the first search.
        self._stop = 0.0
        self._spent: dict[str, float] = {}
        self._dropped: set[str] = set()
        self._compiled: dict[str, Any] = {}

    def renew(self) -> None:
        """Give the next file a budget of its own. What was dropped stays dropped."""
        self._stop = 0.0
        self._spent.clear()

    def search(self, expression: Expression, text: str, rule_path: str) -> bool:
        source = expression.source
        if source in self._dropped:
            raise Dropped
        spent = self._spent.get(source, 0.0)
        now = time.process_time()
        self._stop = self._stop or now + self._seconds_in_all
        if now >= self._stop:
            message = "this expression was left out, since checks took all the time there is for them"
            raise self._drop(expression, rule_path, WARNING, message, "simplify them, or narrow them with `in`")
        try:
            if spent >= self._seconds_each:
                raise TimeoutError
            return self._timed_search(expression, text, self._seconds_each - spent, rule_path)
        except (TimeoutError, MemoryError):
            message = f"`{source[:80]}` took too long, so it was left out"
            fix = "avoid a repeat inside a repeat, as in (a+)+, or narrow the files with `in`"
            raise self._drop(expression, rule_path, WARNING, message, fix) from None

    def _timed_search(self, expression: Expression, text: str, seconds: float, rule_path: str) -> bool:
        # The standard library has no timeout, but it is loaded already. On ASCII the two agree.
        is_safe = 0 < len(text) <= expression.safe_length and text.isascii()
        plain = _plain(expression.source) if is_safe else None
        guarded: Any = None if plain else self.compile(expression, rule_path)
        start = time.process_time()
        try:
            return bool(plain.search(text) if plain else guarded.search(text, timeout=seconds))
        finally:
            took = time.process_time() - start
            self._spent[expression.source] = self._spent.get(expression.source, 0.0) + took

    def compile(self, expression: Expression, rule_path: str) -> Any:
        if expression.source not in self._compiled:
            import regex

            try:
                self._compiled[expression.source] = regex.compile(expression.source, regex.MULTILINE)
            except Exception as error:
                # Besides its own error, the compiler lets ValueError, KeyError and others out.
                message = f"`{expression.source[:80]}` is not a regular expression: {error}"
                fix = "mend it; a backslash makes any of ( ) [ ] { } . * + ? plain text"
                raise self._drop(expression, rule_path, ERROR, message, fix) from None
        return self._compiled[expression.source]

    def _drop(self, expression: Expression, rule_path: str, level: str, message: str, fix: str) -> Dropped:
        self._dropped.add(expression.source)
        self.problems.append(Problem(level, "expression", rule_path, expression.line, message, fix))
        return Dropped()


def _plain(source: str) -> re.Pattern[str] | None:
    try:
        return re.compile(source, re.MULTILINE)
    except (re.error, OverflowError):
        return None
