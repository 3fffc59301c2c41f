"""Runs users' regular expressions within a time limit. One that fails is dropped, and the rest go on."""

from __future__ import annotations

import time

from rulecue.core.problems import ERROR, WARNING, Problem
from rulecue.rules.model import Expression

TYPE_CHECKING = False
if TYPE_CHECKING:
    import regex


class ExpressionDropped(Exception):
    """An expression gave no answer. `Matcher.problems` says why."""


class Matcher:
    """Searches for at most `seconds_each` at a time, and not at all once `seconds_in_all` have passed."""

    def __init__(self, seconds_each: float = 0.25, seconds_in_all: float = float("inf")) -> None:
        self.problems: list[Problem] = []
        self._seconds_each = seconds_each
        self._deadline = time.monotonic() + seconds_in_all
        self._dropped: set[str] = set()
        self._compiled: dict[str, regex.Pattern[str]] = {}

    def seconds_left(self) -> float:
        """Return how much of `seconds_in_all` remains."""
        return self._deadline - time.monotonic()

    def search(self, expression: Expression, text: str, rule_path: str) -> regex.Match[str] | None:
        """Return the first match in a text. Raise ExpressionDropped if the expression is broken or too slow."""
        if expression.source in self._dropped:
            raise ExpressionDropped
        self.require_time(expression, rule_path)
        try:
            return self.compile(expression, rule_path).search(text, timeout=self._seconds_each)
        except (TimeoutError, MemoryError):
            message = f"`{expression.source[:80]}` took too long, so it was left out"
            fix = "avoid a repeat inside a repeat, as in (a+)+, or narrow the files with `in`"
            raise self._drop(expression, rule_path, WARNING, message, fix) from None

    def require_time(self, expression: Expression, rule_path: str) -> None:
        """Raise ExpressionDropped if the time for all expressions is up."""
        if time.monotonic() >= self._deadline:
            message = "this expression was left out, since checks took all the time there is for them"
            raise self._drop(expression, rule_path, WARNING, message, "`rulecue check --diff` runs them all")

    def compile(self, expression: Expression, rule_path: str) -> regex.Pattern[str]:
        """Return the compiled expression. Raise ExpressionDropped if it does not compile."""
        if expression.source not in self._compiled:
            import regex

            try:
                self._compiled[expression.source] = regex.compile(expression.source, regex.MULTILINE)
            except Exception as error:
                # Besides its own error, the compiler lets ValueError, RecursionError and others out.
                message = f"`{expression.source[:80]}` is not a regular expression: {error}"
                fix = "correct it; a backslash makes any of ( ) [ ] { } . * + ? plain text"
                raise self._drop(expression, rule_path, ERROR, message, fix) from None
        return self._compiled[expression.source]

    def _drop(self, expression: Expression, rule_path: str, level: str, message: str, fix: str) -> ExpressionDropped:
        self._dropped.add(expression.source)
        self.problems.append(Problem(level, "expression", rule_path, expression.line, message, fix))
        return ExpressionDropped()
