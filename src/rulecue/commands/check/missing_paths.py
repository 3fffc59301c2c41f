"""Reports `missing-path`: a rule names a path that does not exist.

The sentence around the path is never interpreted. Git's history decides instead: a line that is older than the path's
removal is stale, and one written since then knows of it. A path that git never had may be an example, so it is a note.
"""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from posixpath import dirname, join, normpath, relpath
from urllib.parse import unquote

import webencodings

from rulecue.commands.check.repo import Removal, Repo, TreeChange, describe_move
from rulecue.commands.shared.inventory import is_guide
from rulecue.commands.shared.paths import is_within
from rulecue.core.problems import NOTE, WARNING, Problem
from rulecue.rules.model import Rule
from rulecue.rules.parse import markdown
from rulecue.rules.parse.frontmatter import Document

_FILE = re.compile(r"\w\.[a-z]\w{0,5}$")
# The longest real rules name a few hundred paths.
_MAX_PATHS = 5000
_REPLACE_IT = "name what took its place, or take it out"

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_SPAN = re.compile(
    r"(?P<ticks>`{1,3})(?P<code>[^`]{1,400})(?P=ticks)"
    r"|\]\(<?(?P<link>[^()\s<>]{1,300}(?:\([^()\s]*\)[^()\s<>]*)*)>?(?: \"[^\"]*\")?\)"
    r"|\b\w{1,20}://\S+"
    # ASCII only, since Chinese puts no space between a word and a path.
    r"|(?a:(?<![\w./@~$<>{}\]*\\-])(?P<word>[\w.-]{1,80}(?:/[\w.-]{1,80}){1,30}/?)(?![\w/*<{\[$]))"
)
# Three dots leave something out, except in a route's folder such as `[...slug]`.
_PLAIN_NAME = re.compile(r"(?!.*(?<!\[)\.\.\.)[\w@.()\[\]+-]+")
_LINE_OR_ANCHOR = re.compile(r"#.*|::.*|:\w[\w,.()-]*$|\?\w+=.*")
_ARGUMENT = re.compile(r"(?<![^\s'\"=;|&])[^\s'\"=;|&/]{1,80}/[^\s'\";|&]{0,300}")
_SHELL_FENCE = re.compile(r"(?:bash|sh|shell|zsh|console)\s*$")


class PathForm(Enum):
    """The way in which a path stands in a rule's text."""

    WHOLE = "a path on its own"
    LINK = "a link's target"
    PART = "the start of a pattern or of a path with a blank in it, or a command's argument"


@dataclass(frozen=True)
class NamedPath:
    """A path that a rule's text names, and where it stands."""

    path: str
    form: PathForm
    # Counted from 0.
    line: int
    # The line's words without its code and paths, so that they stay the same when a path in it is corrected.
    wording: str


def named_paths(text: str) -> Iterator[NamedPath]:
    """Yield the paths in a Markdown text's prose and shell blocks. Comments and other code blocks are passed over."""
    lines = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text).split("\n")
    for block in markdown.scan(lines):
        for number in range(block.start, block.end):
            line = lines[number]
            paths = []
            if block.kind != markdown.CODE:
                paths = [found for span in _SPAN.finditer(line) for found in _paths_in(span)]
            elif _SHELL_FENCE.search(block.opener):
                paths = _arguments(line.partition("#")[0])
            if paths:
                wording = " ".join(re.findall(r"\w+", _SPAN.sub(" _ ", line)))
                yield from (NamedPath(path, form, number, wording) for path, form in paths)


def _paths_in(span: re.Match[str]) -> Iterator[tuple[str, PathForm]]:
    if span["link"]:
        # Cursor writes a link to a file as `mdc:path`.
        target = unquote(re.split(r"[#?]", span["link"].removeprefix("mdc:"))[0])
        bare = target.lstrip("/").replace(" ", "")
        if bare and _literal_start(bare) == bare:
            yield target, PathForm.LINK
    elif span["word"]:
        word = span["word"].rstrip(".")
        # In prose, `read/write` and `src/tests` are pairs of words.
        yield word, PathForm.WHOLE if re.search(r"\w\.[a-z]\w{0,5}$|/.*/$", word) else PathForm.PART
    elif span["code"] and len(span["code"].split()) > 1:
        yield from _arguments(span["code"])
    elif span["code"]:
        written = _LINE_OR_ANCHOR.sub("", span["code"].strip())
        path = _literal_start(written)
        if "/" in path or "." in path.strip("."):
            yield path, PathForm.WHOLE if path == written else PathForm.PART


def _arguments(command: str) -> list[tuple[str, PathForm]]:
    starts = (_literal_start(_LINE_OR_ANCHOR.sub("", word)) for word in _ARGUMENT.findall(command))
    return [(path, PathForm.PART) for path in starts if path]


def _literal_start(written: str) -> str:
    """Return a path up to its first wildcard or placeholder: `services/` for `services/<name>/go.mod`."""
    names = written.removesuffix("/").split("/")
    plain = list(itertools.takewhile(_PLAIN_NAME.fullmatch, names))
    if plain == names:
        return written
    return "".join(f"{name}/" for name in plain)


@dataclass(frozen=True)
class _Suspect:
    problem: Problem
    # The paths from the root that it may mean. It is not reported if git ignores one, or one is on disk after all.
    excused_by: list[str]


def find(documents: dict[Rule, Document], repo: Repo) -> list[Problem]:
    """Return a problem for each missing path in the texts of these rules."""
    suspects = [
        suspect for rule, document in documents.items() for suspect in _RulePaths(rule, document, repo).suspects()
    ]
    ignored = repo.ignored([path for suspect in suspects for path in suspect.excused_by])
    return [
        suspect.problem
        for suspect in suspects
        if not any(path in ignored or repo.is_unlisted(path) for path in suspect.excused_by)
    ]


class _RulePaths:
    """Judges the paths that one rule names."""

    def __init__(self, rule: Rule, document: Document, repo: Repo) -> None:
        self._rule = rule
        self._document = document
        self._repo = repo
        self._real_path = repo.real_path(rule.target or rule.file)
        self._earlier: dict[TreeChange, set[tuple[str, str]] | None] = {}

    def suspects(self) -> Iterator[_Suspect]:
        """Yield a problem for each named path that git does not list, with what might still excuse it."""
        for named in itertools.islice(named_paths(self._document.body), _MAX_PATHS):
            # `/users/new` is a route.
            is_route = named.path.startswith("/") and not _FILE.search(named.path)
            meanings = self._meanings(named)
            if is_route or not meanings or any(map(self._repo.tree.has, meanings)):
                continue
            if suspect := self._judge(named, meanings):
                yield suspect

    def _meanings(self, named: NamedPath) -> dict[str, str]:
        """Return each path from the root that a named path may mean, with the folder that it would start from."""
        bases = ["", self._rule.prefix.rstrip("/"), dirname(self._rule.path), dirname(self._real_path)]
        if named.form == PathForm.LINK:
            bases.reverse()
        meanings: dict[str, str] = {}
        for base in bases:
            path = normpath(join(base, named.path.lstrip("/")))
            if path.split("/")[0] not in ("..", ""):
                meanings.setdefault("" if path == "." else path, base)
        return meanings

    def _judge(self, named: NamedPath, meanings: dict[str, str]) -> _Suspect | None:
        tail = re.sub(r"^(?:\.{0,2}/)+", "", named.path).rstrip("/")
        # A path may also start from a package's folder, as `src/App.tsx` does for `web/src/App.tsx`.
        is_in_a_package = self._repo.tree.has_anywhere(tail)
        if "/" in tail and not is_in_a_package and len(gone := self._repo.removed_ending_with(tail)) == 1:
            meanings = {gone[0]: gone[0].removesuffix(tail).rstrip("/")} | meanings
        for path in meanings:
            if removal := self._repo.removal(path):
                has_moved_folder = removal.moved_to is not None and "/" in tail
                if is_in_a_package and not has_moved_folder:
                    return None
                return self._removed(named, path, meanings, removal)
        if is_in_a_package:
            return None
        return self._never_tracked(named, meanings)

    def _removed(self, named: NamedPath, path: str, meanings: dict[str, str], removal: Removal) -> _Suspect | None:
        earlier = self._named_before(removal.change)
        if earlier is not None and (named.path, named.wording) not in earlier:
            return None
        # Git cannot say how old a line is in a rule that it did not have at the time.
        level = NOTE if earlier is None else WARNING
        if removal.moved_to is not None:
            new = _written_like(named, removal.moved_to, meanings[path])
            # A move leaves ignored files behind, and with them the old folder, so nothing on disk excuses it.
            return self._suspect(level, named, f"{describe_move(path, removal.moved_to)}, so write `{new}`", [])
        when = f"in commit {removal.change.commit[:9]}" if removal.change.commit else "since the last commit"
        return self._suspect(level, named, f"it was deleted {when}, so {_REPLACE_IT}", list(meanings))

    def _named_before(self, change: TreeChange) -> set[tuple[str, str]] | None:
        """Return each path that the rule named before a change, with its line's wording. None means no rule yet."""
        if change not in self._earlier:
            content, _ = webencodings.decode(self._repo.content_before(change, self._real_path), "utf-8")
            paths = {(named.path, named.wording) for named in named_paths(content.replace("\r\n", "\n"))}
            self._earlier[change] = paths if content else None
        return self._earlier[change]

    def _never_tracked(self, named: NamedPath, meanings: dict[str, str]) -> _Suspect | None:
        """Return a note for a path that starts in a real folder, and so is no import, branch or foreign path."""
        # Trellis's own guides come with the paths of other projects.
        if named.form == PathForm.PART or (is_guide(self._rule) and not self._rule.is_active):
            return None
        tree = self._repo.tree
        for path, base in meanings.items():
            starts_in_real_folder = tree.has(dirname(path)) and (dirname(path) != base or named.form == PathForm.LINK)
            # TypeScript imports `pool.ts` as `pool.js`.
            is_import = path.endswith(".js") and tree.has(path.removesuffix(".js") + ".ts")
            if starts_in_real_folder and not is_import and (_FILE.search(path) or named.path.endswith("/")):
                fix = f"if it is no example, {_REPLACE_IT}"
                if nearest := tree.nearest(path):
                    fix = f"the nearest is `{_written_like(named, nearest, base)}`"
                return self._suspect(NOTE, named, fix, list(meanings))
        return None

    def _suspect(self, level: str, named: NamedPath, fix: str, excused_by: list[str]) -> _Suspect:
        line, message = self._document.body_line + named.line, f"`{named.path}` does not exist"
        return _Suspect(Problem(level, "missing-path", self._rule.path, line, message, fix), excused_by)


def _written_like(named: NamedPath, path: str, base: str) -> str:
    """Write a path in the way that the author wrote the named one, which started from the folder `base`."""
    if named.form == PathForm.LINK or named.path.startswith("../") or is_within(path, base):
        path = relpath(f"/{path}", f"/{base}")
    return f"{path}/" if named.path.endswith("/") else path
