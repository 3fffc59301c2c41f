"""Reports `missing-path`: a rule names a path that does not exist.

The sentence around the path is never interpreted. Git's history decides instead: a line that is older than the path's
removal is stale, and one written since then knows of it. A path that git never had may be an example, so it is a note.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import dirname, join, normpath, relpath
from urllib.parse import quote

from rulecue.commands.check.fixes import Fixable, PathReplacement
from rulecue.commands.check.line_history import LineHistory
from rulecue.commands.check.mentions import Form, Mention, RuleText, is_plain
from rulecue.commands.check.repo import Removal, Repo
from rulecue.commands.shared.inventory import is_guide
from rulecue.commands.shared.paths import is_within
from rulecue.core.problems import NOTE, WARNING, Problem

_FILE = re.compile(r"\w\.[a-z]\w{0,5}$")
REPLACE_IT = "name what took its place, or take it out"


@dataclass(frozen=True)
class _Suspect:
    problem: Problem
    # The paths from the root that it may mean. It is not reported if git ignores one, or one is on disk after all.
    excused_by: list[str]


def find(texts: list[RuleText], repo: Repo, history: LineHistory) -> list[Problem]:
    """Return a problem for each missing path in these texts."""
    suspects = [suspect for text in texts for suspect in _RulePaths(text, repo, history).suspects()]
    ignored = repo.ignored([path for suspect in suspects for path in suspect.excused_by])
    problems: dict[tuple[str, int, str], Problem] = {}
    for suspect in suspects:
        if not any(path in ignored or repo.is_unlisted(path) for path in suspect.excused_by):
            problem = suspect.problem
            first = problems.setdefault((problem.file, problem.line, problem.message), problem)
            # A path that a line names twice is one problem, but has to be replaced twice.
            if first is not problem and isinstance(first, Fixable) and isinstance(problem, Fixable):
                first.replacements.extend(problem.replacements)
    return list(problems.values())


class _RulePaths:
    """Judges the paths that one rule names."""

    def __init__(self, text: RuleText, repo: Repo, history: LineHistory) -> None:
        self._text = text
        self._rule = text.rule
        self._repo = repo
        self._history = history
        self._real_path = repo.real_path(text.rule)

    def suspects(self) -> Iterator[_Suspect]:
        """Yield a problem for each named path that git does not list, with what might still excuse it."""
        for mention in (each for each in self._text.mentions if each.is_path):
            # `/users/new` is a route.
            is_route = mention.name.startswith("/") and not _FILE.search(mention.name)
            meanings = self._meanings(mention)
            if is_route or not meanings or any(map(self._repo.tree.has, meanings)):
                continue
            if suspect := self._judge(mention, meanings):
                yield suspect

    def _meanings(self, mention: Mention) -> dict[str, str]:
        """Return each path from the root that a named path may mean, with the folder that it would start from."""
        bases = ["", self._rule.prefix.rstrip("/"), dirname(self._rule.path), dirname(self._real_path)]
        if mention.form == Form.LINK:
            bases.reverse()
        meanings: dict[str, str] = {}
        for base in bases:
            path = normpath(join(base, mention.name.lstrip("/")))
            if path.split("/")[0] not in ("..", ""):
                meanings.setdefault("" if path == "." else path, base)
        return meanings

    def _judge(self, mention: Mention, meanings: dict[str, str]) -> _Suspect | None:
        tail = _tail(mention)
        # A path may also start from a package's folder, as `src/App.tsx` does for `web/src/App.tsx`.
        is_in_a_package = self._repo.tree.has_anywhere(tail)
        if "/" in tail and not is_in_a_package and len(gone := self._repo.removed_ending_with(tail)) == 1:
            meanings = {gone[0]: gone[0].removesuffix(tail).rstrip("/")} | meanings
        for path in meanings:
            if removal := self._repo.removal(path):
                has_moved_folder = removal.moved_to is not None and "/" in tail
                if is_in_a_package and not has_moved_folder:
                    return None
                return self._removed(mention, path, meanings, removal)
        if is_in_a_package:
            return None
        return self._never_tracked(mention, meanings)

    def _removed(self, mention: Mention, path: str, meanings: dict[str, str], removal: Removal) -> _Suspect | None:
        written_in = self._history.first_commit(mention.written, mention.line_text)
        if written_in and self._repo.is_before(written_in, removal.change):
            level = WARNING
        elif self._repo.had_file(removal.change, self._real_path):
            return None
        else:
            # Git cannot say how old a line is in a rule that it did not have at the time.
            level, written_in = NOTE, None
        if removal.moved_to is None:
            when = f"in commit {removal.change.commit[:9]}" if removal.change.commit else "since the last commit"
            return self._suspect(level, mention, f"it was deleted {when}, so {REPLACE_IT}", list(meanings))

        move = self._repo.describe_move(path, removal.moved_to)
        new = _written_like(mention, removal.moved_to, meanings[path])
        # A move leaves ignored files behind, and with them the old folder, so nothing on disk excuses it.
        suspect = self._suspect(level, mention, f"{move}, so write `{new}`", [])
        tail = _tail(mention)
        may_mean_another = self._repo.tree.has_anywhere(tail) and not removal.moved_to.endswith(tail)
        needs_quoting = mention.form != Form.LINK and not is_plain(new.lstrip("/"))
        if not written_in or may_mean_another or needs_quoting or not self._repo.is_certain(path, written_in):
            return suspect
        replacement = PathReplacement(self._real_path, mention.line_text, mention.column, mention.written, new)
        return _Suspect(Fixable.of(suspect.problem, move, replacement), [])

    def _never_tracked(self, mention: Mention, meanings: dict[str, str]) -> _Suspect | None:
        """Return a note for a path that starts in a real folder, and so is no import, branch or foreign path."""
        # Trellis's own guides come with the paths of other projects.
        if mention.form == Form.PART or (is_guide(self._rule) and not self._rule.is_active):
            return None
        tree = self._repo.tree
        for path, base in meanings.items():
            starts_in_real_folder = tree.has(dirname(path)) and (dirname(path) != base or mention.form == Form.LINK)
            # TypeScript imports `pool.ts` as `pool.js`.
            is_import = path.endswith(".js") and tree.has(path.removesuffix(".js") + ".ts")
            if starts_in_real_folder and not is_import and (_FILE.search(path) or mention.name.endswith("/")):
                fix = f"if it is no example, {REPLACE_IT}"
                if nearest := tree.nearest(path):
                    fix = f"the nearest is `{_written_like(mention, nearest, base)}`"
                return self._suspect(NOTE, mention, fix, list(meanings))
        return None

    def _suspect(self, level: str, mention: Mention, fix: str, excused_by: list[str]) -> _Suspect:
        line, message = self._text.line_of(mention), f"`{mention.name}` does not exist"
        return _Suspect(Problem(level, "missing-path", self._rule.path, line, message, fix), excused_by)


def _tail(mention: Mention) -> str:
    """Return a named path without the dots and slashes at its start, and without a slash at its end."""
    return re.sub(r"^(?:\.{0,2}/)+", "", mention.name).rstrip("/")


def _written_like(mention: Mention, path: str, base: str) -> str:
    """Write a path in the way that the author wrote the named one, which started from the folder `base`."""
    if mention.form == Form.LINK or mention.name.startswith("../") or is_within(path, base):
        path = relpath(f"/{path}", f"/{base}")
    for start in ("/", "./"):
        if mention.name.startswith(start) and not path.startswith("../"):
            path = start + path
    if mention.form == Form.LINK and (" " in path or mention.written != mention.name):
        path = quote(path)
    return f"{path}/" if mention.name.endswith("/") else path
