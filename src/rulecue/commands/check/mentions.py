"""Finds the paths, the commands and the identifiers that a Markdown text names."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from urllib.parse import unquote

from rulecue.rules.model import Rule
from rulecue.rules.parse import markdown
from rulecue.rules.parse.frontmatter import Document

# The longest real rules have about a thousand.
_MAX_MENTIONS = 10_000
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_SPAN = re.compile(
    r"(?P<ticks>`{1,3})(?P<code>[^`]{1,400})(?P=ticks)"
    r"|\]\(<?(?P<link>[^()\s<>]{1,300}(?:\([^()\s]*\)[^()\s<>]*)*)>?(?: \"[^\"]*\")?\)"
    r"|\b\w{1,20}://\S+"
    # ASCII only, since Chinese puts no space between a word and a path. An import starts with `@`.
    r"|(?a:(?<![\w./@~$<>{}\]*\\-])@?(?P<word>[\w.-]{1,80}(?:/[\w.-]{1,80}){1,30}/?)(?![\w/*<{\[$]))"
)
# Three dots leave something out, except in a route's folder such as `[...slug]`.
_PLAIN_NAME = re.compile(r"(?!.*(?<!\[)\.\.\.)[\w@.()\[\]+-]+")
_LINE_OR_ANCHOR = re.compile(r"#.*|::.*|:\w[\w,.()-]*$|\?\w+=.*")
_ARGUMENT = re.compile(r"(?<![^\s'\"=;|&])[^\s'\"=;|&/]{1,80}/[^\s'\";|&]{0,300}")
_SHELL_FENCE = re.compile(r"(?:bash|sh|shell|zsh|console)\s*$")
_TASK_RUNNER = re.compile(
    r"(?<![\w./-])(?:(?P<make>make)|npm|pnpm|yarn|bun|composer)(?P<arguments>(?: +(?!-- )[\w@:./=-]+)+)"
)
# A name, or a chain such as `Member.load` or `Member::load`, with or without the arguments of a call.
_IDENTIFIER = re.compile(r"[@$.]?(?P<chain>\w+(?:(?:\.|::|->)\w+)*)(?:\(.*\))?", re.ASCII)


class Form(Enum):
    """What a mention names, and for a path the way in which it stands in the text."""

    WHOLE = "a path on its own"
    LINK = "a link's target"
    PART = "the start of a pattern or of a path with a blank in it, or a command's argument"
    TARGET = "make target"
    SCRIPT = "package script"
    IDENTIFIER = "name"


@dataclass(frozen=True)
class Mention:
    """A path or a name in a rule's text, and where it stands."""

    name: str
    form: Form
    # The name as the line spells it, which in a link may be percent-encoded.
    written: str
    # Both are counted from 0.
    line: int
    column: int
    line_text: str

    @property
    def is_path(self) -> bool:
        return self.form in (Form.WHOLE, Form.LINK, Form.PART)


class RuleText:
    """The mentions in one rule's text."""

    def __init__(self, rule: Rule, document: Document) -> None:
        self.rule = rule
        self.mentions = list(itertools.islice(mentions(document.body), _MAX_MENTIONS))
        self._body_line = document.body_line

    def line_of(self, mention: Mention) -> int:
        """Return the number of a mention's line in the rule's file."""
        return self._body_line + mention.line


# A mention's form, its spelling and its column.
_Found = tuple[Form, str, int]


def mentions(text: str) -> Iterator[Mention]:
    """Yield the mentions in a text's prose and shell blocks. Comments and other code blocks are passed over."""
    lines = text.split("\n")
    visible = _COMMENT.sub(lambda comment: re.sub(".", " ", comment[0]), text).split("\n")
    for block in markdown.scan(visible):
        for number in range(block.start, block.end):
            for form, written, column in _in_line(visible[number], block):
                name = unquote(written) if form == Form.LINK else written
                yield Mention(name, form, written, number, column, lines[number])


def wording(line: str) -> list[str]:
    """Return a line's words without its code and paths, so that they stay the same when one of those is corrected."""
    return re.findall(r"\w+", _SPAN.sub(" _ ", line))


def is_plain(path: str) -> bool:
    """Return whether a path has no wildcard, placeholder, blank or other character that would need quoting."""
    return _literal_start(path) == path


def _in_line(line: str, block: markdown.Block) -> Iterator[_Found]:
    if block.kind != markdown.CODE:
        for span in _SPAN.finditer(line):
            yield from _in_span(span)
        return
    command = line.partition("#")[0]
    if _SHELL_FENCE.search(block.opener):
        yield from _arguments(command, 0)
        yield from _tasks(command, 0)
    elif block.opener == block.closer:
        # Commands often stand in a block that names no language, but so do made-up trees of files.
        yield from _tasks(command, 0)


def _in_span(span: re.Match[str]) -> Iterator[_Found]:
    if span["link"]:
        # Cursor writes a link to a file as `mdc:path`.
        link = span["link"].removeprefix("mdc:")
        target = re.split(r"[#?]", link)[0]
        bare = unquote(target).lstrip("/").replace(" ", "")
        if bare and is_plain(bare):
            yield Form.LINK, target, span.end("link") - len(link)
    elif span["word"]:
        word = span["word"].rstrip(".")
        # In prose, `read/write` and `src/tests` are pairs of words.
        yield Form.WHOLE if re.search(r"\w\.[a-z]\w{0,5}$|/.*/$", word) else Form.PART, word, span.start("word")
    elif span["code"]:
        yield from _in_code(span["code"].strip(), span.end("code") - len(span["code"].lstrip()))


def _in_code(code: str, column: int) -> Iterator[_Found]:
    if len(code.split()) > 1:
        yield from _arguments(code, column)
        yield from _tasks(code, column)
    else:
        written = _LINE_OR_ANCHOR.sub("", code)
        path = _literal_start(written)
        if "/" in path or "." in path.strip("."):
            yield Form.WHOLE if path == written else Form.PART, path, column
    if identifier := _IDENTIFIER.fullmatch(code):
        for word in re.finditer(r"\b[A-Za-z_]\w+", identifier["chain"]):
            yield Form.IDENTIFIER, word[0], column + identifier.start("chain") + word.start()


def _arguments(command: str, column: int) -> Iterator[_Found]:
    for word in _ARGUMENT.finditer(command):
        if path := _literal_start(_LINE_OR_ANCHOR.sub("", word[0])):
            yield Form.PART, path, column + word.start()


def _tasks(command: str, column: int) -> Iterator[_Found]:
    """Yield every argument of make or of a package manager. The history tells which of them was a target or script."""
    for call in _TASK_RUNNER.finditer(command):
        for word in re.finditer(r"\S+", call["arguments"]):
            yield Form.TARGET if call["make"] else Form.SCRIPT, word[0], column + call.start("arguments") + word.start()


def _literal_start(written: str) -> str:
    """Return a path up to its first wildcard or placeholder: `services/` for `services/<name>/go.mod`."""
    names = written.removesuffix("/").split("/")
    plain = list(itertools.takewhile(_PLAIN_NAME.fullmatch, names))
    if plain == names:
        return written
    return "".join(f"{name}/" for name in plain)
