"""Reads a root file as a tree of sections, and finds the lines that must stay in it."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from rulecue.rules.parse import directives, frontmatter, markdown

# This is the line that `split` leaves in place of a section.
_POINTER = re.compile(r"- .*: read `[^`]+\.mdc?` (?:before you change|when your task is about) ")
_GENERATED_START = re.compile(r"(?i)<!--(?!\s*rulecue).*(?:\b|_)(?:begin|start|(?:auto)?generated|do not edit)(?:\b|_)")
_GENERATED_END = re.compile(r"(?i)<!--\s*(?:/|end(?:\b|_)|.*(?:\b|_)end\W*-->)")
_GENERATED_FILE = re.compile(r"(?i)\bthis (?:file|document) (?:is|was) (?:auto\w*[- ]?)?generated\b")
_OPENING_TAG = re.compile(r"<([\w-]+)[^>]*>|<!--\s*([\w:-]+)\s*-->")


@dataclass(eq=False)
class RootSection:
    """A heading with all that is under it. Lines count from 0, and `end` is the line after the last."""

    title: str
    depth: int
    start: int
    end: int
    parent: "RootSection | None"
    children: list["RootSection"] = field(default_factory=list)

    def with_subsections(self) -> Iterator["RootSection"]:
        """Yield this section and every section inside it."""
        yield self
        for child in self.children:
            yield from child.with_subsections()


class RootDocument:
    """The text of a root file, which can be put together again byte for byte."""

    def __init__(self, content: str) -> None:
        body = content.lstrip("\ufeff")
        self.byte_order_mark = content.removesuffix(body)
        self.lines_with_ends = io.StringIO(body, newline="").readlines()
        self.lines = [line.rstrip("\r\n") for line in self.lines_with_ends]
        # The last line of frontmatter would otherwise be read as a heading's underline.
        body_start = frontmatter.parse_leniently("\n".join(self.lines)).body_line - 1
        self.lines[:body_start] = [""] * body_start
        self.fenced = markdown.fenced_lines(self.lines)
        self.pointers = {at for at, line in enumerate(self.lines) if _POINTER.match(line)} - self.fenced
        self.generated = self._generated_lines()
        self.sections = self._sections()

    def text(self, section: RootSection) -> str:
        """Return a section's lines, from its heading on."""
        return "\n".join(self.lines[section.start : section.end])

    def prose(self, section: RootSection) -> str:
        """Return a section's lines without its code blocks."""
        return "\n".join(self.lines[at] for at in range(section.start, section.end) if at not in self.fenced)

    def mark(self, section: RootSection) -> directives.Mark:
        """Return what the directives under a section's heading say."""
        return directives.read(self.text(section), 1, "").marks.get(0) or directives.Mark()

    def is_title(self, section: RootSection) -> bool:
        """Return whether a heading is that of the whole file."""
        return section is self.sections[0] and section.depth == 1 and all(at > section.start for at in self.pointers)

    def _generated_lines(self) -> set[int]:
        """Return the lines between a tool's markers or inside a tag. A marker that is never closed takes the rest."""
        lines = ["" if at in self.fenced else line.strip() for at, line in enumerate(self.lines)]
        if any(map(_GENERATED_FILE.search, lines[:10])):
            return set(range(len(lines)))
        generated: set[int] = set()
        starts: list[int] = []
        for at, line in enumerate(lines):
            if starts and _GENERATED_END.match(line):
                generated.update(range(starts.pop(), at + 1))
            elif _GENERATED_START.match(line):
                starts.append(at)
            elif tag := _OPENING_TAG.match(line):
                closer = re.compile(rf"<(?:!--\s*)?/{tag[1] or tag[2]}\b")
                end = next((later for later in range(at, len(lines)) if closer.search(lines[later])), at)
                # An element on one line, such as a link's anchor, is part of the prose.
                if end > at:
                    generated.update(range(at, end + 1))
        return generated.union(range(min(starts, default=len(lines)), len(lines)))

    def _sections(self) -> list[RootSection]:
        """Return every section, in the order of their headings."""
        sections = []
        open_sections: list[RootSection] = []
        for block in markdown.scan(self.lines):
            if block.kind != markdown.HEADING:
                continue
            while open_sections and open_sections[-1].depth >= block.depth:
                open_sections.pop().end = block.start
            parent = open_sections[-1] if open_sections else None
            title = re.sub(r"^\s*#+\s*|\s+#+\s*$|<!--.*", "", self.lines[block.start]).strip()
            section = RootSection(title, block.depth, block.start, len(self.lines), parent)
            if parent:
                parent.children.append(section)
            open_sections.append(section)
            sections.append(section)
        for section in sections:
            self._trim(section)
        return sections

    def _trim(self, section: RootSection) -> None:
        """Leave out a section's last blank lines, and the start of a generated block that has the next heading."""
        if section.end in self.generated:
            while section.end - 1 > section.start and section.end - 1 in self.generated:
                section.end -= 1
        # A section that the user gives `paths` after a split must be free to move without the pointers below it.
        pointers = self.pointers if self.mark(section).paths else set()
        while not self.lines[section.end - 1].strip() or section.end - 1 in pointers:
            section.end -= 1
