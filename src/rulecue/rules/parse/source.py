"""A rule file as it was found, before it is read."""

from __future__ import annotations

import os

from rulecue.core.records import Record
from rulecue.rules.model import MAIN_CHECKOUT, PROJECT
from rulecue.system.checkouts import home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rulecue.rules.formats import Format
    from rulecue.rules.project import Site


class Source(Record):
    file: str
    format: Format
    site: Site
    origin: str = PROJECT
    # Whether it is one of the format's `notes`.
    is_note: bool = False
    # Whether its folder was reached through a link that git checked out as text.
    through_text: bool = False
    # For one of the `notes`: the files of those that govern the same folder, itself among them.
    beside: Sequence[str] = ()
    # Whether the `search` setting names it, or a folder above it.
    in_search: bool = False

    @property
    def path(self) -> str:
        return shown(self.file, self.site.root)

    @property
    def path_in_its_checkout(self) -> str:
        return shown(self.file, self.site.main) if self.origin == MAIN_CHECKOUT else self.path


def is_inside(path: str, folder: str) -> bool:
    return path.startswith(os.path.join(folder, ""))


def shown(file: str, root: str) -> str:
    """A path by which a person or an agent who is at the root can find the file."""
    if is_inside(file, root):
        return file[len(os.path.join(root, "")) :].replace(os.sep, "/")
    return from_home(file)


def from_home(file: str) -> str:
    for folder in (os.path.expanduser("~"), home()):
        if is_inside(file, folder):
            return "~/" + os.path.relpath(file, folder).replace(os.sep, "/")
    return file.replace(os.sep, "/")
