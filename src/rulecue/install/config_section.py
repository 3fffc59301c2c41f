"""Adds our `spec_injection` section to `.trellis/config.yaml`, brings it up to date, and takes it out."""

import re

import webencodings
import yaml

from rulecue.core import text
from rulecue.core.problems import UserError
from rulecue.core.settings import SECTION as SECTION_KEY
from rulecue.install import templates
from rulecue.install.changes import Plan, newline_of
from rulecue.install.templates import Origin
from rulecue.rules.parse import config_file

# To add a setting, add its lines here. The section's fingerprint tells the next `init` that an older one is outdated.
SETTINGS = """\
  # Stop the agent's first write to a file until it has that file's rules; its next try runs.
  # Write true, false, or a list of coding agents such as [claude, codex].
  hold: true
  # The most characters of rules to send with a stopped write. auto is all that the coding agent can carry.
  max_hold_chars: auto
  # An agent gets up to this many times 9,400 characters of one long rule.
  max_pages: 4
  # At the end of a turn, send the agent back once if its change still breaks a rule's check.
  send_back: true
  # Specs in these folders need no `paths`: they are searched, and the agent gets the sections that its change needs.
  search: [.trellis/spec/]
"""
_HEADER = "# rulecue: how rules reach the coding agent. `rulecue uninstall` removes this section if it is unchanged."
SECTION = templates.with_fingerprint(f"{_HEADER}\n", f"{SECTION_KEY}:\n{SETTINGS}", "#")

# Our header and the section's key, then every line up to the last indented one before the next key.
_OUR_SECTION = re.compile(
    rf"""(?<![^\r\n\ufeff]) {re.escape(_HEADER)} (?:\s+\#[^\r\n]*+)? \s+ {SECTION_KEY}:[^\r\n]*
    (?: (?:[ \t]*[\r\n]|\#[^\r\n]*+)++ [ \t]+\S[^\r\n]* )* (?:\r\n?|\n)?""",
    re.VERBOSE,
)


class _ConfigFile:
    """The configuration, decoded in such a way that encoding it again gives the same bytes."""

    def __init__(self, plan: Plan, path: str) -> None:
        self._plan, self._path = plan, path
        data = plan.read(path) or b""
        self._encoding = webencodings.decode(data, "utf-8")[1].codec_info.name
        try:
            self.content = data.decode(self._encoding, "surrogateescape")
        except UnicodeDecodeError as error:
            raise UserError(f"{path}: it is not text; save it as UTF-8") from error
        self.newline = newline_of(self.content)
        self.section_count = len(config_file.find_sections(self.content.lstrip("\ufeff").splitlines()))
        # The text on either side of the section that `init` wrote, and that section itself.
        self.before, self.ours, self.after = self.content, "", ""
        if found := _OUR_SECTION.search(self.content):
            self.before, self.ours, self.after = self.content[: found.start()], found[0], self.content[found.end() :]

    def origin(self) -> Origin:
        """Return who wrote the file's section."""
        if not self.section_count:
            return Origin.ABSENT
        if not self.ours or self.section_count > 1:
            return Origin.FOREIGN
        return templates.compare(self.ours, SECTION)

    def save(self, content: str) -> None:
        self._plan.write(self._path, content.encode(self._encoding, "surrogateescape"))


def origin(plan: Plan, path: str) -> Origin:
    """Return who wrote the section in this configuration file."""
    return _ConfigFile(plan, path).origin()


def add(plan: Plan, path: str) -> Origin:
    """Add our section or bring it up to date, and return what was there before.

    A file whose style of YAML leaves no room for another section is left alone, and counts as foreign.
    """
    try:
        readable = text.decode(plan.read(path) or b"")
    except text.Unreadable as error:
        raise UserError(f"{path}: {error.args[0]}; {error.args[1]}") from error
    file = _ConfigFile(plan, path)
    found = file.origin()
    if found is Origin.OUTDATED:
        file.save(file.before + SECTION.replace("\n", file.newline) + file.after)
    elif found is Origin.ABSENT:
        addition = "\n" + SECTION if plan.has(path) else SECTION
        if not _can_append(path, readable, addition):
            return Origin.FOREIGN
        file.save(file.content + addition.replace("\n", file.newline))
    return found


def _can_append(path: str, content: str, addition: str) -> bool:
    """Return False for a mapping that is in braces, is indented or has an end marker. Refuse any other YAML."""
    try:
        yaml.compose(content + addition, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        if _is_mapping(content):
            return False
        mark = getattr(error, "problem_mark", None)
        place = f"{path}:{mark.line + 1}" if mark else path
        raise UserError(f"{place}: it is not a YAML mapping that a section can be added to; fix it first") from error
    return True


def _is_mapping(content: str) -> bool:
    try:
        return isinstance(yaml.compose(content, Loader=yaml.BaseLoader), yaml.MappingNode)
    except (yaml.YAMLError, RecursionError):
        return False


def values() -> dict[str, object]:
    """Return the settings in our section."""
    return dict(yaml.safe_load(SETTINGS))


def advice(root: str) -> list[str]:
    """Return the lines of our section to show as advice, or none if the project has set each of its keys."""
    own = config_file.read(root)[0]
    if own is None:
        return [f"{SECTION_KEY}:", *SETTINGS.splitlines()]
    if values().keys() <= own.keys():
        return []
    return SETTINGS.splitlines()


def remove(plan: Plan, path: str) -> bool:
    """Remove the section that `init` wrote. Return False if a section stays because it is the user's."""
    file = _ConfigFile(plan, path)
    if not file.ours or templates.compare(file.ours, SECTION) is Origin.CHANGED:
        return not file.section_count
    if not file.before.lstrip("\ufeff") and not file.after:
        plan.remove(path, blank=b"")
        return True
    # `add` put a line end before the section. It must stay if it is all that separates two of the user's lines.
    before = file.before.removesuffix(file.newline)
    if file.after and not before.endswith(("\r", "\n")):
        before = file.before
    file.save(before + file.after)
    return file.section_count == 1
