"""Says where a touched file lies in the project that the host was started in, and whose rules may govern it."""

from __future__ import annotations

import os
import stat

from rulecue.core.records import Record
from rulecue.core.settings import CONFIG_PATH
from rulecue.rules.formats import MARKERS, PLACES
from rulecue.rules.globs import fold
from rulecue.system import checkouts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


class Place(Record):
    """A folder, or a file in it, as seen from a checkout of the project."""

    real: str
    # The checkout. Empty outside the project.
    root: str = ""
    # From the root, with forward slashes. A folder's ends with one.
    path: str = ""
    # The paths of the folders above that may hold rules, outermost first.
    scopes: tuple[str, ...] = ()
    # False below a link or another checkout, whose rules do not count.
    trusted: bool = False


def project_root(start: str) -> str:
    return checkouts.find_root(start, signs=(CONFIG_PATH, *PLACES))


class Project:
    def __init__(self, started_in: Sequence[str]) -> None:
        self.roots = [project_root(folder) for folder in started_in]
        self._folded_roots = {fold(root) for root in self.roots}
        self._folders: dict[str, Place] = {}

    def locate(self, file: str) -> list[Place]:
        """The file as it was named and, if a link leads elsewhere in the project, as it really is."""
        place = self._file(file)
        places = [place] if place.root else []
        real = os.path.realpath(place.real) if os.path.islink(place.real) else place.real
        if real != file:
            target = self._file(real)
            if target.root and (target.root, target.path) != (place.root, place.path):
                places.append(target)
        return places

    def _file(self, file: str) -> Place:
        parent, name = os.path.split(file)
        folder = self._folder(parent)
        return Place(os.path.join(folder.real, name), folder.root, folder.path + name, folder.scopes)

    def _folder(self, folder: str) -> Place:
        below = []
        while folder not in self._folders:
            parent, name = os.path.split(folder)
            if not name:
                self._folders[folder] = self._as_checkout(folder, has_git=False) or Place(folder)
                break
            below.append((folder, name))
            folder = parent
        place = self._folders[folder]
        for folder, name in reversed(below):
            place = self._folders[folder] = self._step(place, name)
        return place

    def _step(self, above: Place, name: str) -> Place:
        real, path = os.path.join(above.real, name), f"{above.path}{name}/"
        try:
            mode = os.lstat(real).st_mode
        except OSError:
            return Place(real, above.root, path, above.scopes)
        if stat.S_ISLNK(mode):
            target = os.path.realpath(real)
            if above.root or os.path.islink(target):
                return Place(target, above.root, path, above.scopes)
            # A link from outside may lead into the project.
            return self._folder(target)
        inside = real + os.sep
        has_git = os.access(inside + ".git", os.F_OK)
        if checkout := self._as_checkout(real, has_git=has_git):
            return checkout
        trusted = above.trusted and (not has_git or checkouts.is_submodule(real, above.root))
        scopes = above.scopes
        if trusted and any(os.access(inside + marker, os.F_OK) for marker in MARKERS):
            scopes = (*scopes, path)
        return Place(real, above.root, path, scopes, trusted)

    def _as_checkout(self, folder: str, *, has_git: bool) -> Place | None:
        is_ours = fold(folder) in self._folded_roots
        if has_git and not is_ours:
            is_ours = any(checkouts.share_a_repository(folder, root) for root in self.roots)
        return Place(folder, root=folder, scopes=("",), trusted=True) if is_ours else None
