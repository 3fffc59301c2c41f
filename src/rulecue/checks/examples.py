"""Tries a rule's expressions, and the `bad` and `good` lines that come with them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from rulecue.checks.applying import applies, bans_of
from rulecue.checks.judge import judge
from rulecue.checks.matcher import ExpressionDropped, Matcher
from rulecue.checks.messages import shortened
from rulecue.checks.model import ALSO, FORBID, Ban, CheckedFile
from rulecue.checks.versions import FileVersion
from rulecue.core.problems import ERROR, NOTE, WARNING, Problem
from rulecue.rules.globs import best_match, fold, including_globs
from rulecue.rules.model import Check, Directives, Example, Rule

_SECONDS_EACH = 1.0


def problems(rule: Rule, paths: Sequence[str]) -> list[Problem]:
    """Return what is wrong in a rule's checks. `paths` are the project's files, from its root."""
    if not rule.directives:
        return []
    matcher = Matcher(_SECONDS_EACH)
    checks, bans = rule.directives.checks, list(bans_of(rule))
    for expression in (
        *rule.directives.when,
        *(expression for check in checks for expression in (*check.forbid, *check.require, *check.unless)),
    ):
        with suppress(ExpressionDropped):
            matcher.compile(expression, rule.path)
    found = [*_unused_keys(rule, rule.directives), *_catching_everything(bans, matcher)]
    for check in checks:
        found += _without_files(rule, check, paths)
        own = [ban for ban in bans if ban.check is check]
        found += filter(None, [_try(example, own, matcher) for example in check.examples])
    # An expression that runs away on its own example is as wrong as one that does not compile.
    return found + [problem.replace(level=ERROR) for problem in matcher.problems]


def _unused_keys(rule: Rule, directives: Directives) -> Iterator[Problem]:
    if directives.when and not (rule.patterns or directives.commands):
        message = "`when` is not used: it narrows a rule's files, and this rule has none"
        fix = "give the rule patterns; `**` is every file"
        yield Problem(WARNING, "directive", rule.path, directives.when[0].line, message, fix)
    for check in directives.checks:
        if check.unless and not check.forbid:
            message, fix = "`unless` is not used: it excuses the lines of a `forbid`", "use `in` or a `!`"
            yield Problem(WARNING, "directive", rule.path, check.unless[0].line, message, fix)


def _without_files(rule: Rule, check: Check, paths: Sequence[str]) -> Iterator[Problem]:
    """Report an `in`, a `frozen` or an `also` that matches no file, since a slip in it would otherwise go unnoticed."""
    for key, patterns in (("frozen", check.frozen), ("also", check.also), ("in", check.within)):
        inside = (fold(path[len(rule.prefix) :]).split("/") for path in paths if path.startswith(rule.prefix))
        if patterns and not any(best_match(patterns, names) for names in inside):
            fix = "correct its patterns, or keep them if such files may come"
            yield Problem(NOTE, "no-match", rule.path, patterns[0].line, f"this `{key}` matches no file", fix)


def _catching_everything(bans: list[Ban], matcher: Matcher) -> Iterator[Problem]:
    """Report an expression such as `print|` or `x*`, which matches the empty text and so any line."""
    unlike_lines = ["", "q", "~ 0"]
    for ban in bans:
        if ban.kind != FORBID:
            if ban.expression and _lines_caught([ban], "", "", matcher) == _lines_caught([ban], "q", "", matcher) == 0:
                message, fix = "every file matches this expression", "look for a stray | or *"
                yield Problem(WARNING, "expression", ban.rule.path, ban.line, message, fix)
        elif not ban.check.unless and _lines_caught([ban], "\n".join(unlike_lines), "", matcher) == len(unlike_lines):
            fix = "look for a stray | or *, or use `frozen`"
            yield Problem(WARNING, "expression", ban.rule.path, ban.line, "this expression catches every line", fix)


def _lines_caught(bans: list[Ban], text: str, name: str, matcher: Matcher) -> int | None:
    """Count the findings in a new file with this text and name. Return None if an expression was dropped."""
    before, after = {name: FileVersion.of_bytes(None)}, {name: FileVersion.of_text(text)}
    verdict = judge(before, after, {name: CheckedFile(name, name, bans)}, {}, matcher)
    return None if any(state.violations is None for state in verdict.states.values()) else len(verdict.findings)


def _try(example: Example, bans: list[Ban], matcher: Matcher) -> Problem | None:
    """Return a problem if a check disagrees with its example. Without an expression, examples are paths."""
    rule, check = bans[0].rule, bans[0].check
    if with_expression := [ban for ban in bans if ban.expression]:
        caught = _lines_caught(with_expression, example.text, _sample_name(rule, check), matcher)
    else:
        caught = any(_catches_paths(ban, example.text, matcher) for ban in bans)
    if caught is None or bool(caught) == example.caught:
        return None
    if example.caught:
        message = f"the `bad` example `{shortened(example.text)}` is not caught"
        fix = "widen the check, or correct the example" + ("; comments are not caught" if check.forbid else "")
    else:
        message = f"the `good` example `{shortened(example.text)}` is caught"
        fix = f"narrow the check, {'add an `unless`, ' if check.forbid else ''}or correct the example"
    return Problem(ERROR, "example", rule.path, example.line, message, fix)


def _catches_paths(ban: Ban, text: str, matcher: Matcher) -> bool:
    """Return whether a `frozen` covers a path, or whether a change to some paths leaves an `also` unmet."""
    if ban.kind != ALSO:
        return applies(ban, text)
    checked = {}
    for path in map(str.strip, text.split(",")):
        if applies(ban, path) or ban.is_met_by(ban.rule.prefix + path):
            checked[path] = CheckedFile(path, ban.rule.prefix + path, [ban])
    before = {path: FileVersion.of_bytes(None) for path in checked}
    after = {path: FileVersion.of_text(path) for path in checked}
    return bool(judge(before, after, checked, {}, matcher).findings)


def _sample_name(rule: Rule, check: Check) -> str:
    """Return a name like those of the check's files, which decides what a comment is in its examples."""
    for segments in including_globs([*check.within, *rule.patterns]):
        name = segments[-1]
        ending = name[-1] if isinstance(name, tuple) else name
        if isinstance(ending, str) and ending:
            return ending
    return ""
