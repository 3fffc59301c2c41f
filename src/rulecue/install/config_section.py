"""Adds the `spec_injection` section to `.trellis/config.yaml`, brings it up to date, and takes it out."""

from __future__ import annotations

import enum
import re
from dataclasses import dataclass

import webencodings
import yaml

from rulecue.core import text
from rulecue.core.errors import UserError
from rulecue.core.settings import AUTO, Settings
from rulecue.core.settings import SECTION as SECTION_KEY
from rulecue.install.changes import Plan, newline_of
from rulecue.rules.parse import config_file

SETTINGS = """\
  # Stop the agent's first write to a file until it has that file's rules; its next try runs.
  # Write true, false, or a list of coding agents such as [claude, codex].
  hold: true
  # The most characters of rules to send with a stopped write. auto is all that the coding agent can carry.
  max_hold_chars: auto
  # A long rule is sent in pages of about 9,400 characters. This is the most pages of one rule that an agent gets.
  max_pages: 4
"""
_HEADER = """\
# rulecue: how rules reach the coding agent. `rulecue uninstall` removes this section if it is unchanged.
spec_injection:
"""
SECTION = _HEADER + SETTINGS
_LEAST_PAGES = 3
_LINE_END = r"(?:\r\n?|\n)"
_FIRST_RELEASE_SECTION = f"""{_HEADER}\
  # Hold the first write to a governed file until the model has its rules: true, false or a list of hosts.
  hold: true
  # The most characters in an event that holds.
  max_hold_chars: 28000
  # How many events' worth of one long rule an agent may get.
  max_pages: 3
"""


class Outcome(enum.Enum):
    ADDED = enum.auto()
    UPDATED = enum.auto()
    CURRENT = enum.auto()
    # The user wrote the section, or changed ours.
    THEIRS = enum.auto()
    # The file is YAML, but in a style that lines cannot be appended to.
    NO_ROOM = enum.auto()


@dataclass(frozen=True)
class _File:
    """The configuration, decoded so that encoding it again gives the same bytes."""

    path: str
    content: str
    encoding: str

    @property
    def sections(self) -> int:
        return len(config_file.find_sections(self.content.lstrip("\ufeff").splitlines()))

    def find_unchanged(self, section: str) -> re.Match[str] | None:
        """Editors and git change line ends and trailing space, which is no change of the user's."""
        lines = rf"[ \t]*{_LINE_END}".join(map(re.escape, section.splitlines()))
        found = re.search(rf"(?<![^\r\n\ufeff]){lines}[ \t]*(?:{_LINE_END}|\Z)", self.content)
        return found if found and not _continues_section(self.content[found.end() :]) else None

    def with_line_ends(self, lines: str) -> str:
        return lines.replace("\n", _line_end_of(self.content))

    def save(self, plan: Plan, content: str) -> None:
        plan.write(self.path, content.encode(self.encoding, "surrogateescape"))


def _line_end_of(content: str) -> str:
    """YAML also ends a line at a carriage return alone."""
    return "\r" if "\r" in content and "\n" not in content else newline_of(content)


def _continues_section(rest: str) -> bool:
    """Whether the user added lines to the section above. A comment at the margin does not end it."""
    for line in rest.splitlines():
        if line.strip() and not line.startswith("#"):
            return line[0].isspace()
    return False


def _open(plan: Plan, path: str) -> _File:
    data = plan.read(path) or b""
    encoding = webencodings.decode(data, "utf-8")[1].codec_info.name
    try:
        return _File(path, data.decode(encoding, "surrogateescape"), encoding)
    except UnicodeDecodeError as error:
        raise UserError(f"{path}: it is not text; save it as UTF-8") from error


def is_outdated(plan: Plan, path: str) -> bool:
    file = _open(plan, path)
    return file.sections == 1 and bool(file.find_unchanged(_FIRST_RELEASE_SECTION))


def add(plan: Plan, path: str) -> Outcome:
    try:
        readable = text.decode(plan.read(path) or b"")
    except text.Unreadable as error:
        raise UserError(f"{path}: {error.args[0]}; {error.args[1]}") from error
    file = _open(plan, path)
    if not file.sections:
        addition = "\n" + SECTION if plan.has(path) else SECTION
        if not _is_extendable(path, readable, addition):
            return Outcome.NO_ROOM
        file.save(plan, file.content + file.with_line_ends(addition))
        return Outcome.ADDED
    if file.sections > 1:
        return Outcome.THEIRS
    if old := file.find_unchanged(_FIRST_RELEASE_SECTION):
        file.save(plan, file.content[: old.start()] + file.with_line_ends(SECTION) + file.content[old.end() :])
        return Outcome.UPDATED
    return Outcome.CURRENT if file.find_unchanged(SECTION) else Outcome.THEIRS


def _is_extendable(path: str, content: str, addition: str) -> bool:
    """False for a mapping in braces, one that is indented, or one with an end marker."""
    try:
        yaml.compose(content + addition, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        if _is_mapping(content):
            return False
        mark = getattr(error, "problem_mark", None)
        place = f"{path}:{mark.line + 1}" if mark else path
        raise UserError(f"{place}: it is not a YAML mapping that a section can be added to; mend it first") from error
    return True


def _is_mapping(content: str) -> bool:
    try:
        return isinstance(yaml.compose(content, Loader=yaml.BaseLoader), yaml.MappingNode)
    except (yaml.YAMLError, RecursionError):
        return False


def advice(root: str) -> list[str]:
    """The lines of our section, unless the project's own already says as much."""
    values = config_file.read(root)[0]
    own = Settings.of(values or {})
    if own.hold is not None and own.max_hold_chars == AUTO and own.max_pages >= _LEAST_PAGES:
        return []
    return (f"{SECTION_KEY}:\n{SETTINGS}" if values is None else SETTINGS).splitlines()


def remove(plan: Plan, path: str) -> bool:
    """False if a section stays, because it is the user's own or they have changed it."""
    file = _open(plan, path)
    found = file.find_unchanged(SECTION) or file.find_unchanged(_FIRST_RELEASE_SECTION)
    if not found:
        return not file.sections
    before, after = file.content[: found.start()], file.content[found.end() :]
    if not before.lstrip("\ufeff") and not after:
        plan.remove(path, blank=b"")
        return True
    # `add` put one line end before the section. It stays where it is all that parts two of the user's lines.
    without_gap = before.removesuffix(_line_end_of(found[0]))
    if without_gap.endswith(("\r", "\n")) or not after:
        before = without_gap
    file.save(plan, before + after)
    return file.sections == 1
