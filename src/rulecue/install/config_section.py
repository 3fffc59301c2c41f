"""Adds the `spec_injection` section to `.trellis/config.yaml`, and takes it out."""

from __future__ import annotations

import webencodings
import yaml

from rulecue.core import text
from rulecue.core.errors import UserError
from rulecue.install.changes import Plan, newline_of
from rulecue.rules.parse import config_file

SETTINGS = """\
  # Hold the first write to a governed file until the model has its rules: true, false or a list of hosts.
  hold: true
  # The most characters in an event that holds.
  max_hold_chars: 28000
  # How many events' worth of one long rule an agent may get.
  max_pages: 3
"""
SECTION = f"""\
# rulecue: how rules reach the coding agent. `rulecue uninstall` removes this section if it is unchanged.
spec_injection:
{SETTINGS}"""


def _addition(data: bytes, gap: str) -> bytes:
    """Our section, in the file's own encoding and line ends."""
    content, encoding = webencodings.decode(data, "utf-8")
    return bytes(webencodings.encode((gap + SECTION).replace("\n", newline_of(content)), encoding))


def add(plan: Plan, path: str) -> bool:
    """False if the file has the section already."""
    data = plan.read(path) or b""
    try:
        content = text.decode(data)
    except text.Unreadable as error:
        raise UserError(f"{path}: {error.args[0]}; {error.args[1]}") from error
    if config_file.find_sections(content.split("\n")):
        return False
    gap = "\n" * bool(data)
    _refuse_unless_extendable(path, content + gap + SECTION)
    plan.write(path, data + _addition(data, gap))
    return True


def _refuse_unless_extendable(path: str, extended: str) -> None:
    try:
        yaml.compose(extended, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}:{mark.line + 1}" if mark else path
        raise UserError(f"{place}: it is not a YAML mapping that a section can be added to; mend it first") from error


def remove(plan: Plan, path: str) -> bool:
    """False if a section stays, because it is the user's own or they have changed it."""
    data = plan.read(path) or b""
    content, encoding = webencodings.decode(data, "utf-8")
    for gap in ("\n", ""):
        before, found, after = data.partition(_addition(data, gap))
        rest, _ = webencodings.decode(after, encoding)
        # Settings that the user added below ours would be left without their section.
        if found and not rest.lstrip("\r\n").startswith((" ", "\t")):
            plan.write(path, before + after or None)
            return True
    return not config_file.find_sections(content.splitlines())
