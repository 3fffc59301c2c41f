"""Reports `no-match` for a pattern that matches no file, and `orphaned` for a rule that governs none."""

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from posixpath import basename, dirname, join

import bracex

from rulecue.commands.check.fixes import Fixable, PathReplacement
from rulecue.commands.check.line_history import LineHistory
from rulecue.commands.check.repo import Repo
from rulecue.commands.shared.paths import ancestors, below, escaped, is_within, suffix_of
from rulecue.core.problems import NOTE, WARNING, Problem
from rulecue.rules import formats
from rulecue.rules.globs import best_match
from rulecue.rules.model import Pattern, Rule
from rulecue.rules.parse import directives
from rulecue.rules.parse.frontmatter import Document
from rulecue.rules.parse.glob_compiler import BadPattern, compile_pattern

# Each suggestion searches the tree, and a generated rule may have thousands of patterns.
_MOST_SUGGESTIONS = 50
_IGNORE_COMMENT = "<!-- rulecue: ignore: orphaned, no-match -->"


def find(rules: list[Rule], repo: Repo, history: LineHistory) -> Iterator[Problem]:
    """Yield the problems with the patterns of these rules."""
    idle = {
        rule: [pattern for pattern in rule.patterns if not any(repo.tree.matching(pattern, rule.prefix))]
        for rule in rules
    }
    samples = {pattern: _samples(pattern, rule) for rule, patterns in idle.items() for pattern in patterns}
    ignored = repo.ignored([sample for group in samples.values() for sample in group])
    for rule, patterns in idle.items():
        judge = _RulePatterns(rule, repo, history)
        is_for_ignored_files = False
        for pattern in rule.patterns:
            if problem := judge.moved(pattern, is_idle=pattern in samples):
                yield problem
            elif pattern not in samples or pattern.excludes:
                continue
            elif ignored.intersection(samples[pattern]) or judge.is_unlisted(pattern):
                is_for_ignored_files = True
            else:
                yield judge.idle(pattern, should_suggest=pattern in patterns[:_MOST_SUGGESTIONS])
        if not (is_for_ignored_files or repo.tree.has_use_for(rule)):
            yield _orphaned(rule, patterns)


def moved_in_directives(documents: Mapping[Rule, Document], repo: Repo, history: LineHistory) -> Iterator[Problem]:
    """Yield a problem for each pattern of a check or of a section whose files have moved."""
    for rule, document in documents.items():
        reading = directives.read(document.body, document.body_line, rule.path)
        groups = [group for check in reading.directives.checks for group in (check.frozen, check.also, check.within)]
        for patterns in (*groups, *(mark.paths for mark in reading.marks.values())):
            judge = _RulePatterns(rule.replace(patterns=patterns), repo, history)
            for pattern in patterns:
                is_idle = not any(repo.tree.matching(pattern, rule.prefix))
                # A pattern without a slash matches at any depth, so it names no place that could move.
                if "/" in pattern.written and (problem := judge.moved(pattern, is_idle=is_idle)):
                    yield problem


def in_empty_folders(rules: list[Rule], repo: Repo) -> Iterator[Problem]:
    """Yield a problem for each rule that governs its folder, if that holds nothing but such rules."""
    own_files = {(rule.prefix, rule.path) for rule in rules}
    for rule in rules:
        if rule.by_folder and rule.prefix and rule.patterns:
            files = (file for file in repo.tree.files if file.startswith(rule.prefix))
            if all((rule.prefix, file) in own_files for file in files) and not repo.ignored([f"{rule.prefix}x"]):
                fix = f"`{rule.prefix}` has no other file, so move the rule to where its files are, or remove it"
                yield Problem(WARNING, "orphaned", rule.path, 1, "the rule governs no file", fix)


def _orphaned(rule: Rule, idle: list[Pattern]) -> Problem:
    if all(pattern in idle or pattern.excludes for pattern in rule.patterns):
        fix = f"correct its patterns or remove it; if its files are yet to come, start its text with {_IGNORE_COMMENT}"
    else:
        fix = "what its patterns match is excluded again, or is the rule's own file, so widen them"
    line = min(pattern.line for pattern in rule.patterns)
    return Problem(WARNING, "orphaned", rule.path, line, "the rule governs no file", fix)


def _bare(written: str) -> str:
    """Return a pattern without a `!`, a `./` or a `/` at its start."""
    return re.sub(r"^!?\s*(?:\.?/)?", "", written)


def _expanded(written: str) -> list[str]:
    """Expand a pattern's braces. It was compiled before, so they are valid and not too many."""
    return [alternative.strip() for alternative in bracex.expand(re.sub(r" *, *", ",", written), keep_escapes=True)]


def _alternatives(pattern: Pattern) -> list[str]:
    """Return each expansion of a pattern's braces, without a leading `!`, `./` or `/`."""
    return [_bare(alternative) for alternative in _expanded(_bare(pattern.written))]


def _split(written: str) -> tuple[str, str]:
    """Split a pattern into the path before its first wildcard, and the rest as it is written."""
    names = written.rstrip("/").split("/")
    literal = "/".join(itertools.takewhile(lambda name: not re.search(r"[*?{]", name), names))
    return literal.replace("\\", ""), written[len(literal) :]


def _samples(pattern: Pattern, rule: Rule) -> list[str]:
    """Make up paths that the pattern would match, to ask git whether it ignores such files."""
    alternatives = _alternatives(pattern)[:_MOST_SUGGESTIONS]
    filled = [re.sub(r"\*+|\?", "x", alternative.replace("**/", "").removesuffix("*")) for alternative in alternatives]
    return [rule.prefix + alternative.rstrip("/") for alternative in filled if alternative.strip("/")]


@dataclass(frozen=True)
class _Move:
    # The file or folder that a pattern names, and where that is now.
    old: str
    new: str
    # The pattern for the new place.
    corrected: str


class _RulePatterns:
    """Judges the patterns of one rule, and suggests corrections."""

    def __init__(self, rule: Rule, repo: Repo, history: LineHistory) -> None:
        self._history = history
        self._rule = rule
        self._repo = repo
        self._tree = repo.tree
        self._top = rule.prefix.rstrip("/")
        self._dialect = formats.named(rule.format).dialect

    def is_unlisted(self, pattern: Pattern) -> bool:
        """Return whether a pattern names something on disk that git does not list, such as an empty folder."""
        places = (self._from_root(_split(alternative)[0]) for alternative in _alternatives(pattern))
        return any(not self._tree.has(place) and self._repo.is_unlisted(place) for place in places)

    def moved(self, pattern: Pattern, *, is_idle: bool) -> Problem | None:
        """Report a pattern, an exclusion or one choice in braces whose folder or file has moved."""
        if not is_idle and "{" not in pattern.written:
            return None
        alternatives = _alternatives(pattern)[:_MOST_SUGGESTIONS]
        for alternative in alternatives:
            move = None if self._matches(alternative) else self._move(alternative)
            if move is None:
                continue
            if not is_within(move.new, self._top):
                advice = "so move the rule to a folder above that"
            elif pattern.excludes or self._adds_files(move.corrected) or not self._matches(move.corrected):
                advice = f"so write {self._respelt(pattern, alternatives)}"
            elif is_idle:
                advice = "which the rule governs already, so remove this pattern"
            else:
                continue
            message = f"`{pattern.written}` matches no file" + ("" if is_idle else f" in `{move.old}/`")
            described = self._repo.describe_move(move.old, move.new)
            problem = Problem(WARNING, "no-match", self._rule.path, pattern.line, message, f"{described}, {advice}")
            if replacement := self._replacement(pattern):
                return Fixable.of(problem, described, replacement)
            return problem
        return None

    def _replacement(self, pattern: Pattern) -> PathReplacement | None:
        """Return the correction of a pattern that starts with a path which has certainly moved."""
        bare = _bare(pattern.written)
        move = self._move(bare)
        # Other characters could mean something else in the frontmatter, or in a list of patterns.
        if not (move and re.fullmatch(r"\.?\w[\w./-]*", move.new) and is_within(move.new, self._top)):
            return None
        starts_with_it = is_within(self._from_root(_split(bare)[0]), move.old)
        is_needed = self._matches(move.corrected) if pattern.excludes else self._adds_files(move.corrected)
        if not (starts_with_it and is_needed and self._repo.is_certain(move.old, self._history.first_commit(bare))):
            return None
        column = len(pattern.written) - len(bare)
        return PathReplacement(self._repo.real_path(self._rule), pattern.written, column, bare, move.corrected)

    def _respelt(self, pattern: Pattern, alternatives: list[str]) -> str:
        """Return the pattern to write after a move: as a whole if its braces can stay, or else choice by choice."""
        sign = "!" if pattern.excludes else ""
        if whole := self._move(_bare(pattern.written)):
            return f"`{sign}{whole.corrected}`"
        moves = {alternative: self._move(alternative) for alternative in alternatives}
        return " and ".join(f"`{sign}{move.corrected if move else alternative}`" for alternative, move in moves.items())

    def _move(self, written: str) -> _Move | None:
        """Return the move that left a pattern without files, if git knows of one."""
        literal, rest = _split(written)
        place = self._from_root(literal)
        for old in (place, *ancestors(place)):
            if (removal := self._repo.removal(old)) and removal.moved_to is not None:
                start = join(removal.moved_to, below(place, old)).rstrip("/")
                return _Move(old, removal.moved_to, (escaped(below(start, self._top)) + rest).lstrip("/"))
        # A folder that may be at any depth, as in `**/handlers/**`.
        for name in _inner_folders(rest):
            for old in self._repo.removed_ending_with(name):
                removal = self._repo.removal(old)
                if removal and removal.moved_to:
                    corrected = _with_name(written, name, basename(removal.moved_to))
                    if self._adds_files(corrected):
                        return _Move(old, removal.moved_to, corrected)
        return None

    def idle(self, pattern: Pattern, *, should_suggest: bool) -> Problem:
        """Report a pattern that matches no file, and whose files have not moved."""
        level, fix = self._advice(pattern.written) if should_suggest else (WARNING, "correct it or remove it")
        return Problem(level, "no-match", self._rule.path, pattern.line, f"`{pattern.written}` matches no file", fix)

    def _advice(self, written: str) -> tuple[str, str]:
        """Return the level and the fix for a pattern that matches nothing, and whose files have not moved."""
        bare = _bare(written)
        literal, rest = _split(bare)
        place = self._from_root(literal)
        if not rest and place in self._tree.folders:
            return WARNING, f"it names a folder, so write `{written}/`"
        if re.fullmatch(r"\*\.[\w{},]+", written) and self._adds_files(f"**/{written}"):
            return WARNING, f"for any depth, write `**/{written}`"
        if not self._tree.has(place) and (fix := self._fix_for_absent(place, rest)):
            return WARNING, fix
        if respelt := next(filter(self._adds_files, self._respellings(bare)), None):
            return WARNING, f"did you mean `{respelt}`?"
        level = NOTE if self._has_a_folder(bare) else WARNING
        if deeper := next(filter(self._adds_files, _at_any_depth(bare)), None):
            return level, f"for any depth, write `{deeper}`"
        if level == NOTE:
            return NOTE, "keep it if such files may come, or remove it"
        return WARNING, "no folder has a name like it, so correct or remove it"

    def _fix_for_absent(self, path: str, rest: str) -> str | None:
        """Return the fix for a pattern that starts with a misspelt or deleted path, and goes on with `rest`."""
        nearest = self._tree.nearest(path) or self._tree.in_other_folder(path)
        if nearest and self._adds_files(corrected := escaped(below(nearest, self._top)) + rest):
            advice = f", so write `{corrected}`" if rest else ""
            if nearest in self._tree.folders:
                return f"the nearest folder is `{nearest}/`{advice}"
            # `jest.config.js` beside `jest.config.ts` is no misspelling.
            if suffix_of(nearest) == suffix_of(path):
                return f"the nearest file is `{nearest}`{advice}"
        if self._repo.removal(path):
            return f"`{path}` was deleted, so remove the pattern, or name what took its place"
        return None

    def _has_a_folder(self, written: str) -> bool:
        """Return whether the folder exists in which a pattern's files would be."""
        for literal, rest in map(_split, _expanded(written)):
            names_a_file = not rest and ("." in basename(literal) or not basename(literal).islower())
            if self._tree.has(self._from_root(dirname(literal) if names_a_file else literal)):
                return True
        return False

    def _respellings(self, written: str) -> Iterator[str]:
        for inner in _inner_folders(written):
            if not self._tree.has_anywhere(inner):
                # .NET names a layer's folder `Shop.Domain`.
                yield _with_name(written, inner, f"*.{inner}")
                yield from (_with_name(written, inner, escaped(name)) for name in self._tree.folder_names_like(inner))

    def _from_root(self, literal: str) -> str:
        """Return a pattern's literal start from the project's root. A sub-project may have written it from there."""
        return literal if self._top and is_within(literal, self._top) else join(self._top, literal).rstrip("/")

    def _matching(self, written: str) -> Iterator[list[str]]:
        try:
            return self._tree.matching(compile_pattern(written, 0, self._dialect, self._rule.prefix), self._rule.prefix)
        except BadPattern:
            return iter(())

    def _matches(self, written: str) -> bool:
        return any(self._matching(written))

    def _adds_files(self, written: str) -> bool:
        """Return whether a pattern matches a file that the rule does not govern yet."""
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
