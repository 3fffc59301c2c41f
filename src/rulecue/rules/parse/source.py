"""Describes a rule file as it was found, before it is read, and spells paths for people."""

from __future__ import annotations

import os

from rulecue.core.checkouts import home
from rulecue.core.records import Record
from rulecue.rules.model import MAIN_CHECKOUT, PROJECT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rulecue.rules.formats import Format
    from rulecue.rules.project import Site


class RuleSource(Record):
    file: str
    format: Format
    site: Site
    origin: str = PROJECT
    # Whether it is an AGENTS.md or its like: one of the format's `notes`.
    is_note: bool = False
    # Whether its folder was reached through a link that git checked out as text.
    through_text: bool = False
    # For an AGENTS.md or its like, all the files of that kind that govern the same folder, itself among them.
    beside: Sequence[str] = ()
    # Whether the `search` setting names it, or a folder above it.
    in_search: bool = False

    @property
    def path(self) -> str:
        return shown(self.file, self.site.root)

    @property
    def path_in_its_checkout(self) -> str:
        """The path from the checkout that has the file, which for a borrowed rule is the main one."""
        return shown(self.file, self.site.main) if self.origin == MAIN_CHECKOUT else self.path


def is_inside(path: str, folder: str) -> bool:
    return path.startswith(os.path.join(folder, ""))


def shown(file: str, root: str) -> str:
    """Return a path by which a person or an agent who is at `root` can find a file."""
    if is_inside(file, root):
        return file[len(os.path.join(root, "")) :].replace(os.sep, "/")
    return from_home(file)


def from_home(file: str) -> str:
    """Return an absolute path with forward slashes, starting with `~` if it is in the home folder."""
    for folder in (os.path.expanduser("~"), home()):
        if is_inside(file, folder):
            return "~/" + os.path.relpath(file, folder).replace(os.sep, "/")
    return file.replace(os.sep, "/")
