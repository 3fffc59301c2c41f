"""Reads an `apply_patch` text, by Codex's grammar."""

from __future__ import annotations

from rulecue.touches.model import APPLY_PATCH, COPY, DELETE, PUT, Change, absolute

_ADD, _DELETE, _UPDATE, _MOVE = "*** Add File: ", "*** Delete File: ", "*** Update File: ", "*** Move to: "


class _Section:
    """A header, and the lines up to the next."""

    def __init__(self, header: str) -> None:
        self.header = header
        self.name = header.partition(": ")[2]
        self.lines: list[str] = []

    @property
    def new_name(self) -> str:
        """Empty unless the file is moved."""
        if self.header.startswith(_UPDATE) and self.lines and self.lines[0].rstrip().startswith(_MOVE):
            return self.lines[0].rstrip().removeprefix(_MOVE)
        return ""


def _sections(patch: str) -> list[_Section]:
    sections: list[_Section] = []
    in_update = False
    # Not splitlines: a patch's lines end at a line feed alone.
    for line in patch[max(patch.find("*** Begin Patch"), 0) :].split("\n"):
        # Inside an update, an indented header is a line of the file.
        header = line.rstrip() if in_update else line.strip()
        if header.startswith((_ADD, _DELETE, _UPDATE)):
            sections.append(_Section(header))
            in_update = header.startswith(_UPDATE)
        elif sections:
            sections[-1].lines.append(line.removesuffix("\r"))
    return sections


def files(patch: str) -> list[str]:
    """Every path in the headers, as written."""
    return [name for section in _sections(patch) for name in (section.name, section.new_name) if name]


def changes(patch: str, cwd: str) -> list[Change]:
    found = []
    for section in _sections(patch):
        file = absolute(section.name, cwd)
        if not file:
            continue
        if section.header.startswith(_ADD):
            text = "".join(line[1:] + "\n" for line in section.lines if line.startswith("+"))
            found.append(Change(PUT, file, text))
        elif section.header.startswith(_DELETE):
            found.append(Change(DELETE, file))
        else:
            found.append(Change(APPLY_PATCH, file, "\n".join(section.lines)))
            new_file = absolute(section.new_name, cwd)
            if new_file and new_file != file:
                found += [Change(COPY, new_file, source=file), Change(DELETE, file)]
    return found
