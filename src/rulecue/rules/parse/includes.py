"""Puts into a rule's body the files that it includes with `@path` or `#[[file:path]]`, or merely links to."""

import os
import re
from collections.abc import Callable, Iterable
from urllib.parse import unquote

from rulecue.core import text
from rulecue.core.problems import NOTE, WARNING, Problem
from rulecue.core.records import Record
from rulecue.rules import formats
from rulecue.rules.model import Rule
from rulecue.rules.parse import frontmatter, markdown
from rulecue.rules.parse.frontmatter import Document
from rulecue.rules.parse.trust import ANY_MARKDOWN, MAX_TEXT_LINKS, SECRETS, text_link

MAX_DEPTH = 5
MAX_FILES = 100
MAX_BYTES = 256 << 10
# Each name is looked for on the disk.
_MAX_NAMES = 500
# A longer line is data, and could make the search for its code spans slow.
_MAX_LINE = 10_000
_MAX_PROBLEMS = 20
_TOKEN = re.compile(
    r"(?P<ticks>`++).*?(?<!`)(?P=ticks)(?!`)|`++|<!--.*?(?:-->|$)"
    r"|\#\[\[file:(?P<named>[^\]]{1,1000}+)\]\]"
    r"|(?<![^\s(*，：（])@(?P<at>(?:\\ |[^\s@`<>\"|*，。；：、）]){1,1000}+)"
)
# A bare word after `@` is a person or a decorator, unless it is spelt like README or Makefile.
_BARE_FILE = re.compile(r"[A-Z]{4,}|[A-Z][a-z]+file")

_LINK = re.compile(r"""(?<!!)\[[^\[\]\n]*\]\((?:<([^<>\n]+)>|([^\s()]+))(?: "[^"\n]*")?\)""")
# A rule with more links is a table of contents, and one with more text beside them has something to say itself.
_MAX_POINTER_LINKS, _MAX_TEXT_BESIDE_LINKS = 3, 80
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


class Includer:
    """Follows the includes of one rule, and records what it found on the way."""

    def __init__(self, rule: Rule, refusal: Callable[[str], str], beside: Iterable[str] = ()) -> None:
        """Start on a rule. `refusal` says why a file may not be included, or "". Files `beside` are sent anyway."""
        # The real files that were included, each with its content.
        self.files: dict[str, bytes] = {}
        # Every path that was looked for, since making one changes the rule.
        self.sought: list[str] = []
        self.problems: list[Problem] = []
        # Whether a host that follows `@path` from the rule's own folder gets the same files.
        self.is_portable = True
        self._rule, self._refusal = rule, refusal
        self._seen = set(map(os.path.realpath, beside))
        self._names_tried = 0
        self._follows_links = False
        # The rule's line whose include is being followed.
        self._line = 0

    def expand(self, document: Document) -> list[BodyLine]:
        """Return the lines of the rule's body with its includes in place, or none if it includes nothing."""
        rule = self._rule
        if not formats.named(rule.format).keys and (neighbour := neighbour_named_by(document.body)):
            # No host follows a pointer such as "see AGENTS.md", unless it is written as an include.
            self.is_portable = "@" in document.body
            # The rule gets that file's very text, by which the two are known to be one.
            self._seen.clear()
            document = Document(f"@{neighbour}", document.body_line)
        self._follows_links = bool(rule.patterns) and _is_little_more_than_links(document.body)
        if not (self._follows_links or (_may_include(document.body) and any(map(_names, document.body.split("\n"))))):
            return []
        real = rule.target or rule.file
        self._seen.add(real)
        folders = list(dict.fromkeys([os.path.dirname(real), os.path.dirname(rule.file)]))
        lines = self._expand(document, real, folders, depth=1)
        return lines if self.files else []

    def _expand(self, document: Document, real: str, folders: list[str], depth: int) -> list[BodyLine]:
        """Replace each line that is only an include with its text. Other includes follow their paragraph."""
        result: list[BodyLine] = []
        waiting: list[BodyLine] = []
        was_replaced = False
        own_lines = document.body.split("\n")
        prose = _prose_lines(own_lines)
        for position, line in enumerate(own_lines):
            number, is_prose = document.body_line + position, position in prose
            if waiting and (was_replaced or not is_prose or line.startswith("#")):
                result, waiting = _joined(result, waiting), []
                if line.strip():
                    result.append(result[-1].replace(text=""))
            if depth == 1:
                self._line = number
            names = self._names_in(line, depth) if is_prose else []
            texts = [lines for name, is_at in names if (lines := self._include(name, is_at, folders, depth))]
            was_replaced = bool(texts) and _is_only_an_include(line)
            if not was_replaced:
                result.append(BodyLine(line, real, number, self._line))
            for lines in texts:
                waiting += [BodyLine("", real, number, self._line), *lines]
        return _joined(result, waiting)

    def _names_in(self, line: str, depth: int) -> list[tuple[str, bool]]:
        """Return what `_names` does and, in a rule that only points to other documents, the targets of its links."""
        linked = _linked_documents(line) if self._follows_links and depth == 1 else []
        return [*_names(line), *((name, False) for name in linked)]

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
        self.is_portable = self.is_portable and is_at and from_own_folder and real == os.path.realpath(file)
        if not real.lower().endswith((*ANY_MARKDOWN, ".txt")) and "." in os.path.basename(real):
            return [BodyLine(line, real, number, self._line) for number, line in _fenced(name, content)]
        return self._expand(frontmatter.parse_leniently(content), real, [os.path.dirname(real)], depth + 1)

    def _find(self, name: str, is_at: bool, folders: list[str]) -> str:
        """Return the file that a name means, starting from the including file's folders or the project's, or ""."""
        rule = self._rule
        project = list(dict.fromkeys([os.path.join(rule.root, rule.prefix), rule.root]))
        from_root = not name.startswith(("./", "../")) and (formats.named(rule.format).includes_from_root or not is_at)
        bases = [*project, *folders] if from_root else [*folders, *project]
        if name.startswith("~/"):
            name = os.path.expanduser(name)
        # A name with a leading slash may start at the project too.
        files = [os.path.join(base, spelling) for spelling in dict.fromkeys([name.lstrip("/"), name]) for base in bases]
        for file in map(os.path.normpath, files):
            self.sought.append(file)
            if os.path.isfile(file):
                return file
        return ""

    def _real_file(self, file: str) -> str:
        """Resolve a file's links, also those that git checked out as text."""
        real = os.path.realpath(file)
        for _ in range(MAX_TEXT_LINKS):
            target = "" if real in self._seen else text_link(real)
            if target:
                self.sought.append(target)
            if not os.path.isfile(target):
                break
            real = os.path.realpath(target)
        return real

    def _read(self, real: str, depth: int) -> str:
        """Return a file's text, or raise Unreadable if it may not be included or would pass a limit."""
        if refusal := self._refusal(real):
            fix = "put it in backticks"
            if refusal != SECRETS:
                fix = f"copy the text into the project, or {fix}"
            raise text.Unreadable(f"it is {refusal}", fix)
        if depth > MAX_DEPTH:
            raise text.Unreadable(f"it is over {MAX_DEPTH} includes deep", "include it from the rule itself")
        if len(self.files) >= MAX_FILES:
            raise text.Unreadable(f"the rule has over {MAX_FILES} includes", "split the rule")
        room = MAX_BYTES - sum(map(len, self.files.values()))
        data = text.read_bytes(real, room + 1)
        if len(data) > room:
            raise text.Unreadable("the rule's includes would be over 256 KiB", "name the file in backticks instead")
        content = text.decode(data)
        self.files[real] = data
        self._seen.add(real)
        return content

    def _report(self, level: str, name: str, cause: str, fix: str) -> None:
        message = f"`{name[:80]}` is not included: {cause}"
        if len(self.problems) < _MAX_PROBLEMS:
            self.problems.append(Problem(level, "include", self._rule.path, self._line, message, fix))


def neighbour_named_by(body: str) -> str:
    """Return the file's name if a text says no more than "see AGENTS.md" or the like, or else ""."""
    if len(body) > _MAX_POINTER_CHARS or ".md" not in body:
        return ""
    rest = re.sub(_BOILERPLATE, "", body)
    names = set(re.findall(_NEIGHBOUR, rest))
    words = re.findall(r"\w+", re.sub(_NEIGHBOUR, "", rest).lower())
    return str(names.pop()) if len(names) == 1 and set(words) <= set(_POINTER_WORDS.split()) else ""


def _is_little_more_than_links(body: str) -> bool:
    """Return whether a text is a few links with at most a title and a short sentence around them."""
    if len(body) > _MAX_LINE:
        return False
    rest, links = _LINK.subn("", re.sub(r"(?sm)<!--.*?-->|^#+ [^\n\[]*$", "", body))
    return 0 < links <= _MAX_POINTER_LINKS and len(" ".join(rest.split())) <= _MAX_TEXT_BESIDE_LINKS


def _linked_documents(line: str) -> list[str]:
    """Return the Markdown files that a line links to. Cursor's `mdc:` starts at the project, others at the rule."""
    names = []
    for link in _LINK.finditer(_TOKEN.sub("", line)):
        name = unquote((link[1] or link[2]).partition("#")[0])
        if not name.startswith(("mdc:", "/", "./", "../")):
            name = f"./{name}"
        name = name.removeprefix("mdc:")
        if name.lower().endswith(ANY_MARKDOWN) and name.isprintable() and ":" not in name and "//" not in name:
            names.append(name)
    return names


def _joined(before: list[BodyLine], included: list[BodyLine]) -> list[BodyLine]:
    """Append included lines, which start with a blank one. That is dropped where nothing needs separating."""
    if before and before[-1].text.strip():
        return before + included
    return before + included[1:]


def _prose_lines(lines: list[str]) -> set[int]:
    """Return the positions of the lines that are outside code, and outside comments of several lines."""
    prose: set[int] = set()
    in_list = False
    for block in markdown.scan(lines):
        first = lines[block.start]
        # Indented text is code, unless it is in a list or starts one directly below a line of prose.
        is_item = bool(markdown.BULLET.match(first))
        if markdown.is_indented(first) and not (in_list or (is_item and block.start - 1 in prose)):
            continue
        in_list = is_item or (in_list and first[0].isspace())
        if not first.lstrip().startswith("<!--") or "-->" in first:
            prose.update(range(block.start, block.end))
    return prose - markdown.fenced_lines(lines)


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


def _fenced(name: str, content: str) -> list[tuple[int, str]]:
    """Return source code as a Markdown block under its name, each line with its number in the file."""
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", content))])
    lines = content.rstrip().split("\n")
    return [(1, f"`{name}`:"), (1, fence), *enumerate(lines, 1), (len(lines), fence)]
