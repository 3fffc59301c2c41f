"""Reads rules and answers as a measure must: with its own parser and its own ideas, not those of the code it tests."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass

from markdown_it import MarkdownIt

_RULE_HEADING = re.compile(
    r"^\W*(do|dos|do's)\W*$|\b(don'?ts?|do not|forbidden|mandatory|common mistakes?|pitfalls?|anti-?patterns?)\b"
    r"|禁止|常见错误",
    re.IGNORECASE,
)
_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
_PASSAGE = 200


@dataclass(frozen=True)
class Section:
    level: int
    title: str
    text: str


def blocks(text: str) -> list[tuple[str, str]]:
    """The path of each rule in an answer, and what stands between its tags."""
    return re.findall(r'<spec-context [^>]*spec="([^"]*)"[^>]*>\n(.*?)\n</spec-context>', text, re.DOTALL)


def of_rule(rule: str, text: str) -> str:
    return "\n".join(inside for path, inside in blocks(text) if path == rule)


def lines(text: str) -> set[str]:
    """Fences, table rules and the like are too short to tell apart, and say nothing."""
    return {line.strip() for line in text.split("\n") if len(re.sub(r"\W", "", line)) >= 8}


def lines_outside_code(text: str) -> set[str]:
    """Return the lines of a Markdown text that are not in a fenced code block."""
    code = [range(*token.map) for token in MarkdownIt().parse(text) if token.type == "fence" and token.map]
    prose = [line for number, line in enumerate(text.split("\n")) if not any(number in block for block in code)]
    return lines("\n".join(prose))


def passages(text: str) -> list[str]:
    """The stretches between blank lines that are 200 characters or more, apart from their spacing."""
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
def rule_section_lines(body: str) -> frozenset[str]:
    stating = [section for section in sections(body) if section.level > 1 and _RULE_HEADING.search(section.title)]
    return frozenset(line for section in stating for line in lines(section.text))


@functools.cache
def _lead_ins(body: str) -> dict[str, str]:
    """For each list item that stands once in the rule, the line that leads into its list with a colon."""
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
    """Whether most lines of the shorter text are in the longer."""
    shorter, longer = sorted((lines(one), lines(other)), key=len)
    return len(shorter) >= 3 and len(shorter & longer) > len(shorter) / 2
