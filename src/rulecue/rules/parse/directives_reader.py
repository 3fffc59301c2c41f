"""Gives each `key: value` of a rule's directives its meaning, by where it stands."""

from __future__ import annotations

from dataclasses import dataclass

from rulecue.core.problems import Problem
from rulecue.rules.directives import Mark, Reading
from rulecue.rules.model import Check, Directives, Example
from rulecue.rules.parse.directives_comments import KEYS, NAME, OPENER, Comment, lift
from rulecue.rules.parse.directives_entries import BadDirective, Entry, entries, in_working_order, unknown
from rulecue.rules.parse.directives_places import Places

MAX_DIRECTIVES = 1000
_MAX_PROBLEMS = 50
_CHECKS, _OPTIONS = ("forbid", "frozen"), ("in", "unless", "bad", "good")


def may_have_any(body: str) -> bool:
    return NAME in body or bool(OPENER.search(body))


def read(body: str, first_line: int, path: str) -> Reading:
    lifted = lift(body, first_line)
    reader = _Reader(Places(lifted.lines))
    for comment in lifted.comments[:MAX_DIRECTIVES]:
        reader.take(comment)
    directives = reader.finish()
    faults = sorted(reader.faults, key=lambda fault: fault.line)[:_MAX_PROBLEMS]
    if len(lifted.comments) > MAX_DIRECTIVES:
        cause = f"the rule has over {MAX_DIRECTIVES:,} directives, and those from here on are not used"
        faults.append(BadDirective(lifted.comments[MAX_DIRECTIVES].line, cause, "split the rule"))
    problems = [Problem(fault.level, fault.code, path, fault.line, fault.cause, fault.fix) for fault in faults]
    return Reading("\n".join(lifted.lines), lifted.numbers or [first_line], directives, reader.marks, problems)


@dataclass(frozen=True)
class _Draft:
    """The entries of one check."""

    comment: Comment
    sentence: str
    entries: list[Entry]

    def has(self, keys: tuple[str, ...]) -> bool:
        return any(entry.meant() in keys for entry in self.entries)


class _Reader:
    def __init__(self, places: Places) -> None:
        self.marks: dict[int, Mark] = {}
        self.faults: list[BadDirective] = []
        self._places = places
        self._directives = Directives()
        self._drafts: list[_Draft] = []

    def take(self, comment: Comment) -> None:
        found = entries(comment)
        if comment.fault or not found:
            cause, fix = comment.fault or ("it is empty", "write a `key: value` in it, or remove it")
            self.faults.append(BadDirective(comment.line, f"this directive is not used: {cause}", fix))
            return
        for entry in found:
            try:
                if entry.meant() in _CHECKS + _OPTIONS:
                    self._draft_for(entry, comment).entries.append(entry)
                elif entry.key not in KEYS:
                    raise unknown(entry)
                elif entry.key in ("first", "paths"):
                    self._mark(entry, comment)
                else:
                    self._set_for_rule(entry, comment)
            except BadDirective as fault:
                self.faults.append(fault)

    def finish(self) -> Directives:
        checks = [check for draft in self._drafts if (check := self._check(draft))]
        return self._directives.replace(checks=tuple(checks))

    def _mark(self, entry: Entry, comment: Comment) -> None:
        heading = self._places.heading(comment)
        if entry.key == "first" and entry.lines[0][1].lower() not in ("", "true"):
            raise BadDirective(entry.line, "`first` takes no value", "write it alone on its line")
        if entry.key == "first" and self._places.is_top(comment):
            self._directives = self._directives.replace(first=True)
        elif heading is None:
            elsewhere = "at the top of the body" if entry.key == "first" else "in the frontmatter"
            cause = f"`{entry.key}` is not used: it is not directly under a heading"
            raise BadDirective(entry.line, cause, f"move it there or, for the whole rule, put it {elsewhere}")
        elif entry.key == "first":
            self.marks[heading] = self.marks.get(heading, Mark()).replace(first=True)
        else:
            mark = self.marks.get(heading, Mark())
            self.marks[heading] = mark.replace(paths=mark.paths + in_working_order(entry.patterns()))

    def _set_for_rule(self, entry: Entry, comment: Comment) -> None:
        if not (self._places.is_top(comment) or self._places.is_under_title(comment)):
            cause = f"`{entry.key}` is not used: it is not at the top of the body"
            raise BadDirective(entry.line, cause, "move it above the rule's text, since it is about the whole rule")
        so_far = self._directives
        if entry.key == "when":
            self._directives = so_far.replace(when=(*so_far.when, entry.expression()))
        elif entry.key == "commands":
            self._directives = so_far.replace(commands=so_far.commands + entry.words())
        else:
            self._directives = so_far.replace(ignore=so_far.ignore + tuple(" ".join(entry.words()).lower().split()))

    def _draft_for(self, entry: Entry, comment: Comment) -> _Draft:
        """Options go with the check above them. Checks that stand together in one comment share the options below."""
        last = self._drafts[-1] if self._drafts else None
        if last and (last.comment.after, last.comment.column) == (comment.after, comment.column):
            is_shared = last.comment is comment and not last.has(_OPTIONS)
            if entry.meant() in _OPTIONS or not last.has(_CHECKS) or is_shared:
                return last
            sentence = last.sentence
        else:
            sentence = self._places.sentence(comment, last.comment if last else None)
        self._drafts.append(_Draft(comment, sentence, []))
        return self._drafts[-1]

    def _check(self, draft: _Draft) -> Check | None:
        first = draft.entries[0]
        check = Check(next((entry.line for entry in draft.entries if entry.key in _CHECKS), first.line), draft.sentence)
        is_sound = True
        for entry in draft.entries:
            try:
                check = _with(check, entry)
            except BadDirective as fault:
                self.faults.append(fault)
                # Without its limits a check would hold writes that its author allows.
                is_sound = is_sound and entry.meant() not in ("in", "unless")
        if not draft.has(_CHECKS) and first.key in KEYS:
            cause = f"`{first.key}` is not used: no check stands with it"
            self.faults.append(BadDirective(first.line, cause, "put it in the comment of a `forbid` or a `frozen`"))
        if not (is_sound and (check.forbid or check.frozen)):
            return None
        if not check.sentence:
            cause = "this check is not used: no sentence comes before it"
            self.faults.append(BadDirective(check.line, cause, "put it after the sentence that it checks"))
            return None
        return check.replace(frozen=in_working_order([*check.frozen]), within=in_working_order([*check.within]))


def _with(check: Check, entry: Entry) -> Check:
    if entry.key == "forbid":
        return check.replace(forbid=(*check.forbid, entry.expression()))
    if entry.key == "unless":
        return check.replace(unless=(*check.unless, entry.expression()))
    if entry.key == "frozen":
        return check.replace(frozen=(*check.frozen, *entry.patterns()))
    if entry.key == "in":
        return check.replace(within=(*check.within, *entry.patterns()))
    if entry.key in ("bad", "good"):
        return check.replace(examples=(*check.examples, Example(entry.text(), entry.line, caught=entry.key == "bad")))
    raise unknown(entry)
