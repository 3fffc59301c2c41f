"""Tries a rule's expressions, and the `bad` and `good` lines that come with them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rulecue.checks import forbidden
from rulecue.checks.applying import bans_of
from rulecue.checks.matcher import Dropped, Matcher
from rulecue.checks.model import Ban
from rulecue.checks.source import Source
from rulecue.checks.wording import shown
from rulecue.core.problems import ERROR, NOTE, WARNING, Problem
from rulecue.rules.globs import best_match, fold
from rulecue.rules.model import Check, Directives, Example, Expression, Rule

_SECONDS_EACH, _SECONDS_IN_ALL = 1.0, 30.0


def problems(rule: Rule, paths: Sequence[str]) -> list[Problem]:
    """`paths` are the project's files, from its root."""
    if not rule.directives:
        return []
    matcher = Matcher(_SECONDS_EACH, _SECONDS_IN_ALL)
    for expression in _expressions(rule.directives):
        try:
            matcher.compile(expression, rule.path)
        except Dropped:
            continue
    found = list(_idle(rule, rule.directives))
    bans = list(bans_of(rule))
    for check in rule.directives.checks:
        own = [ban for ban in bans if ban.check is check and ban.expression]
        found += _catching_everything(own, matcher)
        found += _without_files(rule, check, paths)
        for example in check.examples:
            matcher.renew()
            if problem := _try(example, rule, check, own, matcher):
                found.append(problem)
    # An expression that runs away on its own example is as wrong as one that does not compile.
    return found + [problem.replace(level=ERROR) for problem in matcher.problems]


def _expressions(directives: Directives) -> Iterator[Expression]:
    yield from directives.when
    for check in directives.checks:
        yield from check.forbid
        yield from check.unless


def _idle(rule: Rule, directives: Directives) -> Iterator[Problem]:
    if directives.when and not (rule.patterns or directives.commands):
        message = "`when` is not used: it narrows a rule's files, and this rule has none"
        fix = "give the rule patterns; `**` is every file"
        yield Problem(WARNING, "directive", rule.path, directives.when[0].line, message, fix)
    for check in directives.checks:
        if check.unless and not check.forbid:
            message, fix = "`unless` is not used: it excuses lines, and `frozen` is about files", "use `in` or a `!`"
            yield Problem(WARNING, "directive", rule.path, check.unless[0].line, message, fix)


def _without_files(rule: Rule, check: Check, paths: Sequence[str]) -> Iterator[Problem]:
    """A slip in a pattern would leave the check idle, with no other sign."""
    for key, patterns in (("frozen", check.frozen), ("in", check.within)):
        inside = (fold(path[len(rule.prefix) :]).split("/") for path in paths if path.startswith(rule.prefix))
        if patterns and not any(best_match(patterns, names) for names in inside):
            fix = "mend its patterns, or keep them if such files may come"
            yield Problem(NOTE, "no-match", rule.path, patterns[0].line, f"this `{key}` matches no file", fix)


def _catching_everything(bans: list[Ban], matcher: Matcher) -> Iterator[Problem]:
    """`print|` and `x*` match the empty text, and so any line."""
    for ban in bans:
        lines = Source("\nq\n~ 0\n", "")
        if not ban.check.unless and len(forbidden.caught(ban, lines, matcher) or ()) == len(lines.lines):
            fix = "look for a stray | or *, or use `frozen`"
            yield Problem(WARNING, "expression", ban.rule.path, ban.line, "this expression catches every line", fix)


def _try(example: Example, rule: Rule, check: Check, bans: list[Ban], matcher: Matcher) -> Problem | None:
    if bans:
        results = [forbidden.caught(ban, Source(example.text, _sample_name(rule, check)), matcher) for ban in bans]
        if None in results:
            return None
        is_caught = any(results)
    else:
        # The examples of a `frozen` are paths.
        names = fold(example.text).split("/")
        is_caught = bool(best_match(check.frozen, names) and (not check.within or best_match(check.within, names)))
    if is_caught == example.caught:
        return None
    if example.caught:
        message, fix = "is not caught", "widen the check, or mend the example; a comment line is never caught"
    else:
        message, fix = "is caught", "narrow the check, add an `unless`, or mend the example"
    key = "bad" if example.caught else "good"
    return Problem(
        ERROR, "example", rule.path, example.line, f"the `{key}` example `{shown(example.text)}` {message}", fix
    )


def _sample_name(rule: Rule, check: Check) -> str:
    """A name like those of the check's files, which says what a comment is in its examples."""
    for pattern in (*check.within, *rule.patterns):
        for _, segments in pattern.globs if not pattern.excludes else ():
            name = segments[-1]
            ending = name[-1] if isinstance(name, tuple) else name
            if isinstance(ending, str) and ending:
                return ending
    return ""
