"""Finds the paths that a rule's text names."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from urllib.parse import unquote

from rulecue.rules.parse import markdown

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
    WHOLE = "a path on its own"
    LINK = "a link's target"
    PART = "the start of a pattern or of a path with a blank in it, or a command's argument"


@dataclass(frozen=True)
class NamedPath:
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
