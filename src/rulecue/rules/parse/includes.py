"""Puts into a rule's body the files that it includes with `@path` or `#[[file:path]]`."""

from __future__ import annotations

import os
import re

from rulecue.core import text
from rulecue.core.problems import NOTE, WARNING, Problem
from rulecue.core.records import Record
from rulecue.rules.formats import MARKDOWN
from rulecue.rules.parse import frontmatter
from rulecue.rules.parse.trust import MAX_TEXT_LINKS, text_link

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

MAX_DEPTH = 5
MAX_FILES = 100
MAX_BYTES = 256 << 10
# Each name is looked for on the disk.
_MAX_NAMES = 500
# A longer line is data, and could make the search for its code spans slow.
_MAX_LINE = 10_000
_MAX_PROBLEMS = 20
_PROSE = (*MARKDOWN, ".markdown", ".mdx", ".txt")
_FENCE = re.compile(r"[\s>]*+(?:[-*+]\s++|\d++[.)]\s++)?(`{3,}+(?!.*`)|~{3,}+)(.*)")
_ITEM = re.compile(r"\s*+(?:[-*+]|\d++[.)])\s")
_TOKEN = re.compile(
    r"(?P<ticks>`++).*?(?<!`)(?P=ticks)(?!`)|`++|<!--.*?(?:-->|$)"
    r"|\#\[\[file:(?P<named>[^\]]{1,1000}+)\]\]"
    r"|(?<![^\s(*，：（])@(?P<at>(?:\\ |[^\s@`<>\"|*，。；：、）]){1,1000}+)"
)
# A bare word after `@` is a person or a decorator, unless it is how such files are named.
_BARE_FILE = re.compile(r"[A-Z]{4,}|[A-Z][a-z]+file")


class BodyLine(Record):
    """One line of a rule's body, with its includes in place."""

    text: str
    # The real file that has the line, and its number there.
    file: str
    number: int
    # The line of the rule's own file that it stands for.
    rule_line: int


class Expanded(Record):
    body: str
    lines: list[BodyLine]
    # The real files, each with its content.
    files: dict[str, bytes]
    # Every path that was looked for, since making one changes the rule.
    sought: list[str]
    problems: list[Problem]
    # Whether a host that follows `@path` from the rule's own folder gets the same files.
    is_portable: bool


class Includer:
    def __init__(self, path: str, bases: list[str], refusal: Callable[[str], str], *, from_root: bool) -> None:
        """`bases` are the folders, other than the including file's own, where a name may start."""
        self._path, self._bases, self._refusal, self._from_root = path, bases, refusal, from_root
        self._files: dict[str, bytes] = {}
        self._seen: set[str] = set()
        self._sought: dict[str, None] = {}
        self._problems: list[Problem] = []
        self._is_portable = True
        self._names_tried = 0
        # The rule's line whose include is being followed.
        self._line = 0

    def expand(self, body: str, first_line: int, file: str, real: str, sent_anyway: Iterable[str]) -> Expanded:
        """The files that are `sent_anyway` are not included."""
        self._seen = {real, *map(os.path.realpath, sent_anyway)}
        folders = list(dict.fromkeys([os.path.dirname(real), os.path.dirname(file)]))
        lines = self._expand(frontmatter.Document(body, first_line), real, folders, depth=1)
        return Expanded(
            "\n".join([line.text for line in lines]),
            lines,
            self._files,
            list(self._sought),
            self._problems[:_MAX_PROBLEMS],
            self._is_portable,
        )

    def _expand(self, document: frontmatter.Document, real: str, folders: list[str], depth: int) -> list[BodyLine]:
        """A line that is only an include gives way to its text. Any other stays, and the text follows its paragraph."""
        result: list[BodyLine] = []
        waiting: list[BodyLine] = []

        def flush() -> None:
            if waiting and (not result or not result[-1].text.strip()):
                del waiting[0]
            result.extend(waiting)
            waiting.clear()

        gave_way = False
        for number, (line, is_prose) in enumerate(_lines(document.body), document.body_line):
            if waiting and (gave_way or not line.strip() or not is_prose or line.startswith("#")):
                flush()
                if line.strip():
                    result.append(result[-1].replace(text=""))
            if depth == 1:
                self._line = number
            names = _names(line) if is_prose else []
            texts = [lines for name, is_at in names if (lines := self._include(name, is_at, folders, depth))]
            gave_way = bool(texts) and _is_alone(line)
            if not gave_way:
                result.append(BodyLine(line, real, number, self._line))
            for lines in texts:
                waiting += [BodyLine("", real, number, self._line), *lines]
        flush()
        return result

    def _include(self, name: str, is_at: bool, folders: list[str], depth: int) -> list[BodyLine]:
        self._names_tried += 1
        if self._names_tried > _MAX_NAMES:
            return []
        file = self._find(name, is_at, folders)
        if not file:
            if not is_at or (name.lower().endswith(MARKDOWN) and not os.path.isabs(name)):
                self._report(NOTE, name, "there is no such file", "mend the path, or put it in backticks")
            return []
        real = self._follow(file)
        if real in self._seen:
            return []
        if refusal := self._refusal(real):
            self._report(WARNING, name, f"it is {refusal}", "copy the text into the project, or put it in backticks")
            return []
        try:
            content = self._read(real, depth)
        except text.Unreadable as error:
            self._report(WARNING, name, *error.args)
            return []
        from_own_folder = file == os.path.normpath(os.path.join(folders[-1], name))
        self._is_portable = self._is_portable and is_at and from_own_folder and real == os.path.realpath(file)
        if not real.lower().endswith(_PROSE) and "." in os.path.basename(real):
            return [BodyLine(line, real, number, self._line) for number, line in _as_code(name, content)]
        return self._expand(_without_frontmatter(content), real, [os.path.dirname(real)], depth + 1)

    def _find(self, name: str, is_at: bool, folders: list[str]) -> str:
        from_root = not name.startswith(("./", "../")) and (self._from_root or not is_at)
        bases = [*self._bases, *folders] if from_root else [*folders, *self._bases]
        name = os.path.expanduser(name) if name.startswith("~/") else name
        # A name with a leading slash may start at the project too.
        files = [os.path.join(base, each) for each in dict.fromkeys([name.lstrip("/"), name]) for base in bases]
        for file in map(os.path.normpath, files):
            self._sought[file] = None
            if os.path.isfile(file):
                return file
        return ""

    def _follow(self, file: str) -> str:
        """The real file, also behind links that git checked out as text."""
        real = os.path.realpath(file)
        for _ in range(MAX_TEXT_LINKS):
            target = "" if real in self._seen else text_link(real)
            if target:
                self._sought[target] = None
            if not os.path.isfile(target):
                break
            real = os.path.realpath(target)
        return real

    def _read(self, real: str, depth: int) -> str:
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
        self._problems.append(Problem(level, "include", self._path, self._line, message, fix))


def _lines(body: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is outside code and comments."""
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
        found = _FENCE.match(line) if "```" in line or "~~~" in line else None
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


def _names(line: str) -> list[tuple[str, bool]]:
    """The names that a line may include, and whether each is written with `@`."""
    names = []
    may_include = len(line) <= _MAX_LINE and ("@" in line or "#[[" in line)
    for token in _TOKEN.finditer(line) if may_include else ():
        if token["named"]:
            names.append((token["named"].strip().strip("\"'").replace("\\", "/"), False))
        elif token["at"]:
            name = token["at"].replace("\\ ", " ").replace("\\", "/").partition("#")[0].rstrip(".,;:!?)]'")
            if "." in name or "/" in name or _BARE_FILE.fullmatch(name):
                names.append((name, True))
    return [(name, is_at) for name, is_at in names if name.isprintable() and not name.startswith("//")]


def _is_alone(line: str) -> bool:
    token = _TOKEN.fullmatch(line.strip())
    return bool(token and (token["named"] or token["at"]))


def _without_frontmatter(content: str) -> frontmatter.Document:
    try:
        return frontmatter.parse(content)
    except frontmatter.BadFrontmatter:
        return frontmatter.Document(content.rstrip(), 1)


def _as_code(name: str, content: str) -> list[tuple[int, str]]:
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", content))])
    lines = content.rstrip().split("\n")
    return [(1, f"`{name}`:"), (1, fence), *enumerate(lines, 1), (len(lines), fence)]
