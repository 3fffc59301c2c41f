"""Edits JSON by replacing spans of its text, so that the rest keeps its layout and its comments."""

import json
import re
from dataclasses import dataclass
from typing import Any

from rulecue.install.changes import newline_of

Path = tuple[str | int, ...]
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*+"|(//[^\r\n]*|/\*.*?\*/)', re.DOTALL)
_BETWEEN = re.compile(r"[\s,:]*")


@dataclass(frozen=True)
class _Member:
    key: str | int
    # Where its key starts, where its value starts, and where that ends.
    start: int
    value: int
    end: int


class JsonText:
    """A JSON document as text and as a value. A path is the keys and list positions that lead to one member."""

    def __init__(self, text: str, *, comments: bool) -> None:
        self._comments = comments
        self._set(text)

    def _set(self, text: str) -> None:
        self.text = text
        # This is the same text with the same offsets, in which spaces replace whatever `json` cannot read.
        self._plain = re.sub("^\ufeff", " ", text)
        if self._comments:
            self._plain = _STRING_OR_COMMENT.sub(
                lambda found: re.sub(r"[^\n]", " ", found[0]) if found[1] else found[0], self._plain
            )
        self.value: Any = json.loads(self._plain)

    def _members(self, start: int) -> list[_Member]:
        """Return the members of the list or object that opens at this offset."""

        def skip(at: int) -> int:
            return _BETWEEN.match(self._plain, at).end()  # type: ignore[union-attr]

        decode = json.JSONDecoder().raw_decode
        members: list[_Member] = []
        at = skip(start + 1)
        while self._plain[at] not in "]}":
            key, after = decode(self._plain, at) if self._plain[start] == "{" else (len(members), at)
            value = skip(after)
            members.append(_Member(key, at, value, decode(self._plain, value)[1]))
            at = skip(members[-1].end)
        return members

    def _find(self, path: Path) -> _Member:
        start = len(self._plain) - len(self._plain.lstrip())
        member = _Member("", start, start, len(self._plain.rstrip()))
        for key in path:
            # Of two equal keys, the last is the one that counts.
            member = [child for child in self._members(member.value) if child.key == key][-1]
        return member

    def at(self, path: Path) -> Any:
        """Return the value at this path."""
        value = self.value
        for key in path:
            value = value[key]
        return value

    def _splice(self, start: int, end: int, new: str) -> None:
        self._set(self.text[:start] + new + self.text[end:])

    def _margin(self, at: int) -> str:
        """Return the indentation of the line that has this offset."""
        line = self._plain[self._plain.rfind("\n", 0, at) + 1 : at]
        return line[: len(line) - len(line.lstrip())] if "\n" in self._plain[:at] else ""

    def append(self, path: Path, value: Any, key: str | None = None) -> None:
        """Add a value to the end of the list at `path` or, with `key`, of the object there."""
        container = self._find(path)
        members = self._members(container.value)
        label = "" if key is None else json.dumps(key) + ": "
        if members and "\n" not in self._plain[container.value : container.end]:
            self._splice(members[-1].end, members[-1].end, f", {label}{json.dumps(value)}")
            return
        indent = found[1] if (found := re.search(r'\n([ \t]+)"', self._plain)) else "  "
        outer = self._margin(container.start)
        margin = outer + indent if self.was_empty(path) or not members else self._margin(members[-1].start)
        newline = newline_of(self.text)
        lines = f"\n{label}{json.dumps(value, indent=indent)}".replace("\n", newline + margin)
        if members:
            self._splice(members[-1].end, members[-1].end, "," + lines)
        else:
            inside = self.text[container.value + 1 : container.end - 1]
            closing = "" if "\n" in inside else newline + outer
            self._splice(container.value + 1, container.value + 1, f" {lines.lstrip()}{closing}")

    def was_empty(self, path: Path) -> bool:
        """Return whether `append` found this list or object empty, which it marks with a space after the bracket."""
        return self.text[self._find(path).value + 1] == " "

    def prepend(self, path: Path, values: list[Any]) -> None:
        """Add values to the start of the list at this path."""
        container = self._find(path)
        members = self._members(container.value)
        at = members[0].start if members else container.value + 1
        separator = ", " if members else ""
        self._splice(at, at, json.dumps(values)[1:-1] + separator)

    def replace(self, path: Path, value: Any) -> None:
        """Put a new value at this path."""
        member = self._find(path)
        self._splice(member.value, member.end, json.dumps(value, ensure_ascii=False))

    def remove_with_parents(self, path: Path) -> None:
        """Remove a member, and each parent that only existed to hold it. One that the user had empty stays."""
        while len(path) > 1 and len(self.at(path[:-1])) == 1 and not self.was_empty(path[:-1]):
            path = path[:-1]
        self.remove(path)

    def remove(self, path: Path) -> None:
        """Remove a member and its comma, and keep any comments in and around it."""
        self._lift_comments(self._find(path))
        container, member = self._find(path[:-1]), self._find(path)
        members = self._members(container.value)
        at = members.index(member)
        if at:
            self._splice(members[at - 1].end, member.end, self._comments_in(members[at - 1].end, member.start))
        elif len(members) > 1:
            self._splice(member.start, members[1].start, self._comments_in(member.end, members[1].start))
        elif self.text[member.end : container.end - 1].strip() or self.text[container.value + 1 : member.start].strip():
            start = len(self.text[: member.start].rstrip(" \t\r\n"))
            # A comment that runs to the end of its line needs that line end.
            if "\n" not in self.text[member.end : container.end] and "\n" in self.text[start : member.start]:
                start = member.start
            self._splice(start, member.end, "")
        else:
            self._splice(container.value + 1, container.end - 1, "")

    def _lift_comments(self, member: _Member) -> None:
        """Copy the comments inside a member to the lines above it, so that removing the member keeps them."""
        found = _STRING_OR_COMMENT.finditer(self.text, member.start, member.end)
        line_end = newline_of(self.text) + self._margin(member.start)
        if comments := "".join(token[1] + line_end for token in found if token[1]):
            self._splice(member.start, member.start, comments)

    def _comments_in(self, start: int, end: int) -> str:
        """Return the text between two members without its comma, or "" if it has no comment."""
        comma = self._plain.index(",", start, end)
        rest = self.text[start:comma] + self.text[comma + 1 : end]
        return rest if rest.strip() else ""
