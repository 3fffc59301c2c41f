"""Finds the paths that a rule's text names, each with the words around it."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from urllib.parse import unquote

from rulecue.reports.gate.claims import MARK, Context
from rulecue.rules.parse import blocks
from rulecue.rules.parse.blocks import Block
from rulecue.rules.parse.frontmatter import Document

_SPAN = re.compile(
    r"<!--.*?(?:-->|\Z)"
    r"|(?P<ticks>`{1,3})(?P<code>[^`]{1,400})(?P=ticks)"
    r"|\]\(<?(?P<link>[^()\s<>]{1,300}(?:\([^()\s]*\)[^()\s<>]*)*)>?(?: \"[^\"]*\")?\)"
    r"|\b\w{1,20}://\S+"
    # ASCII only, since Chinese puts no space between a word and a path.
    r"|(?a:(?<![\w./@~$<>{}\]*\\-])(?P<word>[\w.-]{1,80}(?:/[\w.-]{1,80}){1,30}/?)(?![\w/*<{\[$]))",
    re.DOTALL,
)
# Three dots leave something out, except in a route's folder such as `[...slug]`.
_PLAIN_NAME = re.compile(r"(?!.*(?<!\[)\.\.\.)[\w@.()\[\]+-]+")
_LOCATOR = re.compile(r"#.*|::.*|:\w[\w,.()-]*$|\?\w+=.*")
_ARGUMENT = re.compile(r"(?<![^\s'\"=;|&])[^\s'\"=;|&/]{1,80}/[^\s'\";|&]{0,300}")
_SHELL_FENCE = re.compile(r"(?:bash|sh|shell|zsh|console)\s*$")
_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
_REACH = 400


class Form(Enum):
    PATH = "a path on its own"
    LINK = "a link's target"
    PART = "the start of a pattern or of a path with a blank in it, or a command's argument"


@dataclass(frozen=True)
class Named:
    line: int
    path: str
    form: Form
    context: Context


@dataclass(frozen=True)
class _Lead:
    """A paragraph or an item, which may lead into the list below it."""

    # Only items with a deeper indent are below it.
    indent: int
    text: str


def named_paths(document: Document) -> Iterator[Named]:
    lines = document.body.split("\n")
    heading = ""
    leads: list[_Lead] = []
    for block in blocks.scan(lines):
        passage = "\n".join(lines[block.start : block.end])
        line = document.body_line + block.start
        indent = len(passage) - len(passage.lstrip())
        if block.kind == blocks.HEADING:
            heading, leads = _masked(passage[:_REACH]), []
        elif block.kind == blocks.TEXT:
            # A paragraph leads into the items at its own indent.
            indent = indent if _ITEM.match(passage) else indent - 1
            leads = [lead for lead in leads if lead.indent < indent]
        above = Context(heading, leads[-1].text if leads else "")
        if block.kind != blocks.CODE:
            yield from _in_prose(passage, line, above, block)
        elif _SHELL_FENCE.search(block.opener):
            yield from _in_commands(passage, line, above)
        if block.kind == blocks.TEXT:
            leads.append(_Lead(indent, _masked(passage)[-_REACH:].replace("\n", " ")))


def _masked(text: str) -> str:
    """Code and paths have words of their own, such as `not_found.rs`, which are not the author's claim."""
    return _SPAN.sub(MARK, text)


def _in_commands(passage: str, first_line: int, above: Context) -> Iterator[Named]:
    for line, command in enumerate(passage.split("\n"), first_line):
        for path in _arguments(command.partition("#")[0]):
            yield Named(line, path, Form.PART, above)


def _in_prose(passage: str, first_line: int, above: Context, block: Block) -> Iterator[Named]:
    masked = _masked(passage)
    line, read, shortened = first_line, 0, 0
    for span in _SPAN.finditer(passage):
        line, read = line + passage.count("\n", read, span.start()), span.start()
        at = span.start() - shortened
        shortened += len(span[0]) - len(MARK)
        for path, form in _paths_in(span):
            before, after = masked[max(0, at - _REACH) : at], masked[at + 1 : at + _REACH]
            lead = above.lead
            if block.kind == blocks.ROW:
                before = before.rpartition("\n")[2]
                lead = _column(block.opener, masked[masked.rfind("\n", 0, at) + 1 : at])
            yield Named(line, path, form, Context(above.heading, lead, before, after))


def _column(header: str, row_so_far: str) -> str:
    """A column's title leads into its cells."""
    titles = _masked(header.partition("\n")[0]).strip().removeprefix("|").split("|")
    at = row_so_far.lstrip().removeprefix("|").count("|")
    return f"{titles[at].strip()}:" if at < len(titles) else ""


def _paths_in(span: re.Match[str]) -> Iterator[tuple[str, Form]]:
    if span["link"]:
        # Cursor writes a link to a file as `mdc:path`.
        target = unquote(re.split(r"[#?]", span["link"].removeprefix("mdc:"))[0])
        bare = target.lstrip("/").replace(" ", "")
        if bare and _literal_start(bare) == bare:
            yield target, Form.LINK
    elif span["word"]:
        word = span["word"].rstrip(".")
        # In prose, `read/write` and `src/tests` are pairs of words.
        yield word, Form.PATH if re.search(r"\w\.[a-z]\w{0,5}$|/.*/$", word) else Form.PART
    elif span["code"] and re.search(r"\s", span["code"].strip()):
        yield from ((path, Form.PART) for path in _arguments(span["code"]))
    elif span["code"]:
        written = _LOCATOR.sub("", span["code"].strip())
        path = _literal_start(written)
        if "/" in path or "." in path.strip("."):
            yield path, Form.PATH if path == written else Form.PART


def _arguments(command: str) -> list[str]:
    return [path for word in _ARGUMENT.findall(command) if (path := _literal_start(_LOCATOR.sub("", word)))]


def _literal_start(written: str) -> str:
    """The path up to its first wildcard or blank: `services/` of `services/<name>/go.mod`."""
    names = written.removesuffix("/").split("/")
    plain = list(itertools.takewhile(_PLAIN_NAME.fullmatch, names))
    return written if plain == names else "".join(f"{name}/" for name in plain)
