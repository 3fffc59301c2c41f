"""Reads rules and answers with another parser than the hook's, so that a fault there cannot hide in a measure."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass

from markdown_it import MarkdownIt

_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
_PASSAGE = 200


@dataclass(frozen=True)
class Section:
    level: int
    title: str
    text: str


def blocks(text: str) -> list[tuple[str, str]]:
    """Return the path of each rule in an answer, and what stands between its tags."""
    return re.findall(r'<spec-context [^>]*spec="([^"]*)"[^>]*>\n(.*?)\n</spec-context>', text, re.DOTALL)


def lines(text: str) -> set[str]:
    """Return a text's distinct lines, less fences, table rules and others that are too short to tell apart."""
    return {line.strip() for line in text.split("\n") if len(re.sub(r"\W", "", line)) >= 8}


def lines_outside_code(text: str) -> set[str]:
    """Return the lines of a Markdown text that are not in a fenced code block."""
    code = [range(*token.map) for token in MarkdownIt().parse(text) if token.type == "fence" and token.map]
    prose = [line for number, line in enumerate(text.split("\n")) if not any(number in block for block in code)]
    return lines("\n".join(prose))


def passages(text: str) -> list[str]:
    """Return the stretches between blank lines that are 200 characters or more, apart from their spacing."""
    stretches = (" ".join(stretch.split()) for stretch in re.split(r"\n\s*\n", text))
    return [stretch for stretch in stretches if len(stretch) >= _PASSAGE]


@functools.cache
def sections(body: str) -> list[Section]:
    tokens = MarkdownIt().parse(body)
    headings = [
        (token.map[0], int(token.tag[1]), tokens[at + 1].content)
        for at, token in enumerate(tokens)
        if token.type == "heading_open" and token.map
    ]
    all_lines, found = body.split("\n"), []
    for at, (start, level, title) in enumerate(headings):
        end = next((line for line, other, _ in headings[at + 1 :] if other <= level), len(all_lines))
        found.append(Section(level, title, "\n".join(all_lines[start + 1 : end])))
    return found


@functools.cache
def _lead_ins(body: str) -> dict[str, str]:
    """Return, for each list item that is in the rule once, the line that leads into its list with a colon."""
    all_lines = [line.strip() for line in body.split("\n")]
    found: dict[str, str] = {}
    tokens = MarkdownIt().parse(body)
    for token in tokens:
        if token.type in ("bullet_list_open", "ordered_list_open") and token.map:
            start, end = token.map
            before = next((line for line in reversed(all_lines[:start]) if line), "")
            if before.rstrip("*_").endswith((":", "：")) and not before.startswith("#"):
                found |= {line: before for line in all_lines[start:end] if _ITEM.match(line)}
    return {item: lead_in for item, lead_in in found.items() if all_lines.count(item) == 1}


def items_without_lead_in(body: str, sent: str) -> int:
    shown = {line.strip() for line in sent.split("\n")}
    return sum(item in shown and lead_in not in shown for item, lead_in in _lead_ins(body).items())


def are_copies(one: str, other: str) -> bool:
    """Return whether most lines of the shorter text are in the longer."""
    shorter, longer = sorted((lines(one), lines(other)), key=len)
    return len(shorter) >= 3 and len(shorter & longer) > len(shorter) / 2
