"""`no-match` and `orphaned`: patterns that match no file, and rules that govern none."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

import bracex

from rulecue.core.problems import NOTE, WARNING, Problem
from rulecue.reports.gaps import governs_any
from rulecue.reports.gate.file_tree import escaped
from rulecue.reports.gate.ground import Ground
from rulecue.reports.gate.past import the_move
from rulecue.reports.paths import ancestors, below, is_within, join, name_of, parent, suffix_of
from rulecue.rules import formats
from rulecue.rules.globs import best_match
from rulecue.rules.model import Pattern, Rule
from rulecue.rules.parse.glob_compiler import BadPattern, compile_pattern

# Each suggestion searches the tree, and a generated rule may have thousands of patterns.
_MOST_MENDED = 50
_FOR_FILES_TO_COME = "<!-- rulecue: ignore: orphaned, no-match -->"


def find(rules: list[Rule], ground: Ground) -> Iterator[Problem]:
    idle = {rule: [each for each in rule.patterns if not ground.tree.matches_any(each, rule.prefix)] for rule in rules}
    samples = {pattern: _samples(pattern, rule) for rule, patterns in idle.items() for pattern in patterns}
    ignored = ground.ignored([sample for each in samples.values() for sample in each])
    for rule, patterns in idle.items():
        judge = _Judge(rule, ground)
        is_for_ignored_files = False
        for pattern in rule.patterns:
            if problem := judge.moved(pattern, is_idle=pattern in samples):
                yield problem
            elif pattern not in samples or pattern.excludes:
                continue
            elif ignored.intersection(samples[pattern]) or judge.is_unlisted(pattern):
                is_for_ignored_files = True
            else:
                yield judge.idle(pattern, should_mend=pattern in patterns[:_MOST_MENDED])
        has_commands = bool(rule.directives and rule.directives.commands)
        if not (is_for_ignored_files or has_commands or governs_any(rule, ground.tree)):
            yield _orphaned(rule, patterns)


def _orphaned(rule: Rule, idle: list[Pattern]) -> Problem:
    if all(pattern in idle or pattern.excludes for pattern in rule.patterns):
        fix = f"mend its patterns or remove it; if its files are yet to come, start its text with {_FOR_FILES_TO_COME}"
    else:
        fix = "what its patterns match is excluded again, or is the rule's own file, so widen them"
    line = min(pattern.line for pattern in rule.patterns)
    return Problem(WARNING, "orphaned", rule.path, line, "the rule governs no file", fix)


def _bare(written: str) -> str:
    """Without a `!`, a `./` or a `/` at its start."""
    return re.sub(r"^!?\s*(?:\.?/)?", "", written)


def _expanded(written: str) -> list[str]:
    """The pattern was compiled, so its braces are sound and not too many."""
    return [each.strip() for each in bracex.expand(re.sub(r" *, *", ",", written), keep_escapes=True)]


def _alternatives(pattern: Pattern) -> list[str]:
    """Each brace expansion, from the project's or the sub-project's folder."""
    return [_bare(each) for each in _expanded(_bare(pattern.written))]


def _split(written: str) -> tuple[str, str]:
    """The names before the first wildcard, and the rest as it is written."""
    names = written.rstrip("/").split("/")
    literal = "/".join(itertools.takewhile(lambda name: not re.search(r"[*?{]", name), names))
    return literal.replace("\\", ""), written[len(literal) :]


def _samples(pattern: Pattern, rule: Rule) -> list[str]:
    """Paths that the pattern would match, to ask git whether it ignores such files."""
    alternatives = _alternatives(pattern)[:_MOST_MENDED]
    filled = [re.sub(r"\*+|\?", "x", each.replace("**/", "").removesuffix("*")) for each in alternatives]
    return [rule.prefix + each.rstrip("/") for each in filled if each.strip("/")]


@dataclass(frozen=True)
class _Move:
    # The file or folder that a pattern names, and where that is now.
    old: str
    new: str
    # The pattern for there.
    mended: str


class _Judge:
    """Of one rule's patterns."""

    def __init__(self, rule: Rule, ground: Ground) -> None:
        self._rule = rule
        self._ground = ground
        self._tree = ground.tree
        self._top = rule.prefix.rstrip("/")
        self._dialect = formats.named(rule.format).dialect

    def is_unlisted(self, pattern: Pattern) -> bool:
        """Whether it names something that is on disk, but that git does not list: an empty folder, another checkout."""
        places = (self._place(_split(each)[0]) for each in _alternatives(pattern))
        return any(not self._tree.has(place) and self._ground.is_unlisted(place) for place in places)

    def moved(self, pattern: Pattern, *, is_idle: bool) -> Problem | None:
        """One choice in braces may have lost its folder too, and so may an exclusion."""
        if not is_idle and "{" not in pattern.written:
            return None
        alternatives = _alternatives(pattern)[:_MOST_MENDED]
        for alternative in alternatives:
            move = None if self._matches(alternative) else self._move(alternative)
            if move is None:
                continue
            if not is_within(move.new, self._top):
                advice = "so move the rule to a folder above that"
            elif pattern.excludes or self._adds_files(move.mended) or not self._matches(move.mended):
                advice = f"so write {self._respelt(pattern, alternatives)}"
            elif is_idle:
                advice = "which the rule governs already, so remove this pattern"
            else:
                continue
            message = f"`{pattern.written}` matches no file" + ("" if is_idle else f" in `{move.old}/`")
            fix = f"{the_move(move.old, move.new)}, {advice}"
            return Problem(WARNING, "no-match", self._rule.path, pattern.line, message, fix)
        return None

    def _respelt(self, pattern: Pattern, alternatives: list[str]) -> str:
        """The whole pattern where its braces can stay, or else each of its choices."""
        sign = "!" if pattern.excludes else ""
        if whole := self._move(_bare(pattern.written)):
            return f"`{sign}{whole.mended}`"
        moves = {each: self._move(each) for each in alternatives}
        return " and ".join(f"`{sign}{move.mended if move else each}`" for each, move in moves.items())

    def _move(self, written: str) -> _Move | None:
        literal, rest = _split(written)
        place = self._place(literal)
        for old in (place, *ancestors(place)):
            if (fate := self._ground.past.fate(old)) and fate.now is not None:
                start = join(fate.now, below(place, old)).rstrip("/")
                return _Move(old, fate.now, (escaped(below(start, self._top)) + rest).lstrip("/"))
        # A folder that may be at any depth, as in `**/handlers/**`.
        for name in _inner_folders(rest):
            for old in self._ground.past.ending_with(name):
                fate = self._ground.past.fate(old)
                if fate and fate.now and self._adds_files(mended := _with_name(written, name, name_of(fate.now))):
                    return _Move(old, fate.now, mended)
        return None

    def idle(self, pattern: Pattern, *, should_mend: bool) -> Problem:
        level, fix = self._advice(pattern.written) if should_mend else (WARNING, "mend it or remove it")
        return Problem(level, "no-match", self._rule.path, pattern.line, f"`{pattern.written}` matches no file", fix)

    def _advice(self, written: str) -> tuple[str, str]:
        bare = _bare(written)
        literal, rest = _split(bare)
        place = self._place(literal)
        if not rest and place in self._tree.folders:
            return WARNING, f"it names a folder, so write `{written}/`"
        if re.fullmatch(r"\*\.[\w{},]+", written) and self._adds_files(f"**/{written}"):
            return WARNING, f"for any depth, write `**/{written}`"
        if not self._tree.has(place):
            nearest = self._tree.nearest(place) or self._tree.twin(place)
            # `jest.config.js` beside `jest.config.ts` is no misspelling.
            is_alike = nearest in self._tree.folders or suffix_of(nearest or "") == suffix_of(place)
            if nearest and is_alike and self._adds_files(mended := escaped(below(nearest, self._top)) + rest):
                shown = f"file is `{nearest}`" if nearest in self._tree.files else f"folder is `{nearest}/`"
                return WARNING, f"the nearest {shown}" + (f", so write `{mended}`" if rest else "")
            if self._ground.past.fate(place):
                return WARNING, f"`{place}` was deleted, so remove the pattern, or name what took its place"
        if respelt := next(filter(self._adds_files, self._respellings(bare)), None):
            return WARNING, f"did you mean `{respelt}`?"
        level = NOTE if self._has_a_folder(bare) else WARNING
        if deeper := next(filter(self._adds_files, _at_any_depth(bare)), None):
            return level, f"for any depth, write `{deeper}`"
        if level == NOTE:
            return NOTE, "keep it if such files may come, or remove it"
        return WARNING, "no folder has a name like it, so mend or remove it"

    def _has_a_folder(self, written: str) -> bool:
        """Whether the folder is there in which its files would be."""
        for literal, rest in map(_split, _expanded(written)):
            names_a_file = not rest and ("." in name_of(literal) or not name_of(literal).islower())
            if self._tree.has(self._place(parent(literal) if names_a_file else literal)):
                return True
        return False

    def _respellings(self, written: str) -> Iterator[str]:
        for inner in _inner_folders(written):
            if not self._tree.has_anywhere(inner):
                # .NET names a layer's folder `Shop.Domain`.
                yield _with_name(written, inner, f"*.{inner}")
                yield from (_with_name(written, inner, escaped(each)) for each in self._tree.folder_names_like(inner))

    def _place(self, literal: str) -> str:
        """A sub-project's pattern may be written from the project's root."""
        return literal if self._top and is_within(literal, self._top) else join(self._top, literal).rstrip("/")

    def _matching(self, written: str) -> Iterator[list[str]]:
        try:
            return self._tree.matching(compile_pattern(written, 0, self._dialect, self._rule.prefix), self._rule.prefix)
        except BadPattern:
            return iter(())

    def _matches(self, written: str) -> bool:
        return any(self._matching(written))

    def _adds_files(self, written: str) -> bool:
        return any(not best_match(self._rule.patterns, names) for names in self._matching(written))


def _at_any_depth(written: str) -> Iterator[str]:
    folder, _, name = written.rpartition("/")
    if folder and "*" in name and not folder.endswith("**"):
        yield f"{folder}/**/{name}"
    if not written.startswith("**"):
        yield f"**/{written}"


def _inner_folders(written: str) -> list[str]:
    return [name for name in written.split("/")[:-1] if name and not re.search(r"[*?{},]", name)]


def _with_name(written: str, old: str, new: str) -> str:
    return "/".join(new if name == old else name for name in written.split("/"))
