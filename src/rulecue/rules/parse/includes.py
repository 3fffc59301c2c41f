"""Puts into a rule's body the files that it includes with `@path` or `#[[file:path]]`."""

from __future__ import annotations

import os
import re

from rulecue.core import text
from rulecue.core.problems import NOTE, WARNING, Problem
from rulecue.core.records import Record
from rulecue.rules import formats
from rulecue.rules.parse import frontmatter
from rulecue.rules.parse.frontmatter import Document
from rulecue.rules.parse.trust import ANY_MARKDOWN, MAX_TEXT_LINKS, text_link

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from rulecue.rules.model import Rule

MAX_DEPTH = 5
MAX_FILES = 100
MAX_BYTES = 256 << 10
# Each name is looked for on the disk.
_MAX_NAMES = 500
# A longer line is data, and could make the search for its code spans slow.
_MAX_LINE = 10_000
_MAX_PROBLEMS = 20
_FENCE = re.compile(r"[\s>]*+(?:[-*+]\s++|\d++[.)]\s++)?(`{3,}+(?!.*`)|~{3,}+)(.*)")
_ITEM = re.compile(r"\s*+(?:[-*+]|\d++[.)])\s")
_TOKEN = re.compile(
    r"(?P<ticks>`++).*?(?<!`)(?P=ticks)(?!`)|`++|<!--.*?(?:-->|$)"
    r"|\#\[\[file:(?P<named>[^\]]{1,1000}+)\]\]"
    r"|(?<![^\s(*，：（])@(?P<at>(?:\\ |[^\s@`<>\"|*，。；：、）]){1,1000}+)"
)
# A bare word after `@` is a person or a decorator, unless it is spelt like README or Makefile.
_BARE_FILE = re.compile(r"[A-Z]{4,}|[A-Z][a-z]+file")

_MAX_POINTER_CHARS = 500
_NEIGHBOUR = r"(?<![\w/.])(?:\./)?((?:AGENTS|CLAUDE|GEMINI)\.md)"
# A title and a comment say nothing, and nor does the line that Claude Code starts a CLAUDE.md with.
_BOILERPLATE = r"(?sm)<!--(?!.{0,20}rulecue).*?-->|\A\s*# [^\n@]*|^This file provides guidance to [^\n@]*"
_POINTER_WORDS = (
    "a agent agents all also and at claude code details directory file folder follow for full gemini guidance "
    "guidelines here in instructions is lives please project read refer rules see source the this to truth of use"
)


class BodyLine(Record):
    """One line of a rule's body, with its includes in place."""

    text: str
    # The real file that has the line, and its number there.
    file: str
    number: int
    # The line of the rule's own file that it stands for.
    rule_line: int


class Expanded(Record):
    """The outcome of following a rule's includes."""

    # The whole body. It counts only if some `files` were included.
    lines: list[BodyLine]
    # The real files that were included, each with its content.
    files: dict[str, bytes]
    # Every path that was looked for, since making one changes the rule.
    sought: list[str]
    problems: list[Problem]
    # Whether a host that follows `@path` from the rule's own folder gets the same files.
    is_portable: bool


class Includer:
    """Follows the includes of one rule."""

    def __init__(self, rule: Rule, refusal: Callable[[str], str]) -> None:
        """`refusal` says why a real file may not be included, or returns "" if it may."""
        self._rule, self._refusal = rule, refusal
        self._files: dict[str, bytes] = {}
        self._seen: set[str] = set()
        self._sought: list[str] = []
        self._problems: list[Problem] = []
        self._is_portable = True
        self._names_tried = 0
        # The rule's line whose include is being followed.
        self._line = 0

    def expand(self, document: Document, sent_anyway: Iterable[str]) -> Expanded:
        """Follow the includes in the rule's body, except those of files that the agent is sent anyway."""
        lines = []
        if _may_include(document.body):
            real = self._rule.target or self._rule.file
            self._seen = {real, *map(os.path.realpath, sent_anyway)}
            folders = list(dict.fromkeys([os.path.dirname(real), os.path.dirname(self._rule.file)]))
            lines = self._expand(document, real, folders, depth=1)
        return Expanded(lines, self._files, self._sought, self._problems[:_MAX_PROBLEMS], self._is_portable)

    def _expand(self, document: Document, real: str, folders: list[str], depth: int) -> list[BodyLine]:
        """Replace each line that is only an include with its text. Other includes follow their paragraph."""
        result: list[BodyLine] = []
        waiting: list[BodyLine] = []
        was_replaced = False
        for number, (line, is_prose) in enumerate(_lines(document.body), document.body_line):
            if waiting and (was_replaced or not line.strip() or not is_prose or line.startswith("#")):
                result, waiting = _joined(result, waiting), []
                if line.strip():
                    result.append(result[-1].replace(text=""))
            if depth == 1:
                self._line = number
            names = _names(line) if is_prose else []
            texts = [lines for name, is_at in names if (lines := self._include(name, is_at, folders, depth))]
            was_replaced = bool(texts) and _is_only_an_include(line)
            if not was_replaced:
                result.append(BodyLine(line, real, number, self._line))
            for lines in texts:
                waiting += [BodyLine("", real, number, self._line), *lines]
        return _joined(result, waiting)

    def _include(self, name: str, is_at: bool, folders: list[str], depth: int) -> list[BodyLine]:
        """Return the lines of the file that an include names, or none if it is missing, refused or already in."""
        self._names_tried += 1
        if self._names_tried > _MAX_NAMES:
            return []
        file = self._find(name, is_at, folders)
        if not file:
            if not is_at or (name.lower().endswith(formats.MARKDOWN) and not os.path.isabs(name)):
                self._report(NOTE, name, "there is no such file", "fix the path, or put it in backticks")
            return []
        real = self._real_file(file)
        if real in self._seen:
            return []
        try:
            content = self._read(real, depth)
        except text.Unreadable as error:
            self._report(WARNING, name, *error.args)
            return []
        from_own_folder = file == os.path.normpath(os.path.join(folders[-1], name))
        self._is_portable = self._is_portable and is_at and from_own_folder and real == os.path.realpath(file)
        if not real.lower().endswith((*ANY_MARKDOWN, ".txt")) and "." in os.path.basename(real):
            return [BodyLine(line, real, number, self._line) for number, line in _fenced(name, content)]
        return self._expand(_without_frontmatter(content), real, [os.path.dirname(real)], depth + 1)

    def _find(self, name: str, is_at: bool, folders: list[str]) -> str:
        """Return the file that a name means, starting from the including file's folders or the project's, or ""."""
        rule = self._rule
        project = list(dict.fromkeys([os.path.join(rule.root, rule.prefix), rule.root]))
        from_root = not name.startswith(("./", "../")) and (formats.named(rule.format).includes_from_root or not is_at)
        bases = [*project, *folders] if from_root else [*folders, *project]
        if name.startswith("~/"):
            name = os.path.expanduser(name)
        # A name with a leading slash may start at the project too.
        files = [os.path.join(base, each) for each in dict.fromkeys([name.lstrip("/"), name]) for base in bases]
        for file in map(os.path.normpath, files):
            self._sought.append(file)
            if os.path.isfile(file):
                return file
        return ""

    def _real_file(self, file: str) -> str:
        """Resolve a file's links, also those that git checked out as text."""
        real = os.path.realpath(file)
        for _ in range(MAX_TEXT_LINKS):
            target = "" if real in self._seen else text_link(real)
            if target:
                self._sought.append(target)
            if not os.path.isfile(target):
                break
            real = os.path.realpath(target)
        return real

    def _read(self, real: str, depth: int) -> str:
        """Return a file's text, or raise Unreadable if it may not be included or would pass a limit."""
        if refusal := self._refusal(real):
            raise text.Unreadable(f"it is {refusal}", "copy the text into the project, or put it in backticks")
        if depth > MAX_DEPTH:
            raise text.Unreadable(f"it is over {MAX_DEPTH} includes deep", "include it from the rule itself")
        if len(self._files) >= MAX_FILES:
            raise text.Unreadable(f"the rule has over {MAX_FILES} includes", "split the rule")
        room = MAX_BYTES - sum(map(len, self._files.values()))
        data = text.read_bytes(real, room + 1)
        if len(data) > room:
            raise text.Unreadable("the rule's includes would be over 256 KiB", "name the file in backticks instead")
        content = text.decode(data)
        self._files[real] = data
        self._seen.add(real)
        return content

    def _report(self, level: str, name: str, cause: str, fix: str) -> None:
        message = f"`{name[:80]}` is not included: {cause}"
        self._problems.append(Problem(level, "include", self._rule.path, self._line, message, fix))


def neighbour_named_by(body: str) -> str:
    """Return the file's name if a text says no more than "see AGENTS.md" or the like, or else ""."""
    if len(body) > _MAX_POINTER_CHARS or ".md" not in body:
        return ""
    rest = re.sub(_BOILERPLATE, "", body)
    names = set(re.findall(_NEIGHBOUR, rest))
    words = re.findall(r"\w+", re.sub(_NEIGHBOUR, "", rest).lower())
    return str(names.pop()) if len(names) == 1 and set(words) <= set(_POINTER_WORDS.split()) else ""


def _joined(before: list[BodyLine], included: list[BodyLine]) -> list[BodyLine]:
    """Append included lines, which start with a blank one. That is dropped where nothing needs separating."""
    if before and before[-1].text.strip():
        return before + included
    return before + included[1:]


def _lines(body: str) -> Iterator[tuple[str, bool]]:
    """Yield each line, and whether it is prose: outside code and comments."""
    fence, in_comment = "", False
    # Indented text is code, unless it goes on from a paragraph or from a list's item.
    in_paragraph = in_list = False
    for line in body.split("\n"):
        is_indented = line.startswith(("    ", "\t"))
        if is_indented and not (fence or in_comment or in_paragraph or in_list):
            yield line, False
            continue
        if _ITEM.match(line):
            in_list = True
        elif line[:1].strip() and not in_paragraph:
            in_list = False
        in_paragraph = bool(line.strip()) and not line.startswith("#")
        found = _FENCE.match(line)
        if fence:
            yield line, False
            if found and found[1].startswith(fence) and not found[2].strip():
                fence = ""
        elif in_comment or (line.lstrip().startswith("<!--") and "-->" not in line):
            yield line, False
            in_comment = "-->" not in line
        else:
            fence = found[1] if found else ""
            yield line, not fence


def _may_include(content: str) -> bool:
    return "@" in content or "#[[" in content


def _names(line: str) -> list[tuple[str, bool]]:
    """Return the names that a line may include, and whether each is written with `@`."""
    if len(line) > _MAX_LINE or not _may_include(line):
        return []
    names = []
    for token in _TOKEN.finditer(line):
        if token["named"]:
            names.append((token["named"].strip().strip("\"'").replace("\\", "/"), False))
        elif token["at"]:
            name = token["at"].replace("\\ ", " ").replace("\\", "/").partition("#")[0].rstrip(".,;:!?)]'")
            if "." in name or "/" in name or _BARE_FILE.fullmatch(name):
                names.append((name, True))
    return [(name, is_at) for name, is_at in names if name.isprintable() and not name.startswith("//")]


def _is_only_an_include(line: str) -> bool:
    token = _TOKEN.fullmatch(line.strip())
    return bool(token and (token["named"] or token["at"]))


def _without_frontmatter(content: str) -> Document:
    try:
        return frontmatter.parse(content)
    except frontmatter.BadFrontmatter:
        return Document(content.rstrip(), 1)


def _fenced(name: str, content: str) -> list[tuple[int, str]]:
    """Return source code as a Markdown block under its name, each line with its number in the file."""
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", content))])
    lines = content.rstrip().split("\n")
    return [(1, f"`{name}`:"), (1, fence), *enumerate(lines, 1), (len(lines), fence)]
