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
    from collections.abc import Callable, Sequence

    from rulecue.rules.ignores import Ignores


class Place(Record):
    """A folder, or a file in it, as seen from a checkout of the project."""

    real: str
    # The checkout. Empty outside the project.
    root: str = ""
    # From the root, with forward slashes. A folder's ends with one.
    path: str = ""
    # The paths of the folders above that may hold rules, outermost first.
    scopes: tuple[str, ...] = ()
    # The paths of the submodules and named checkouts among the folders above, outermost first.
    checkouts: tuple[str, ...] = ()
    # The path of the nearest folder above that has a `.gitignore` or a `.git`. None below it has a say in ignoring.
    ignoring: str = ""
    # False below a link or another checkout, whose rules do not count.
    trusted: bool = False
    # True in a folder that is not there yet, which spares looking for the file.
    is_missing: bool = False

    def holding(self, real: str, path: str, *, is_missing: bool = False) -> Place:
        """The place of something in this folder that brings no rules of its own."""
        return Place(real, self.root, path, self.scopes, self.checkouts, self.ignoring, False, is_missing)

    def checkout_of(self, path: str) -> str:
        """The path of the checkout that holds this place, or one of the folders above it. The root's is empty."""
        return max([checkout for checkout in self.checkouts if path.startswith(checkout)], default="")


class Site(Record):
    """A project or a sub-project, with what reading its rules depends on."""

    root: str
    prefix: str
    # The path from the root to the submodule or named checkout that it is in, if any.
    checkout: str
    # The main checkout, if the root is a linked worktree.
    main: str
    # Gives a checkout's Ignores.
    ignores: Callable[[str], Ignores]
    personal_folders: Sequence[str] = ()
    # The `always_on` setting.
    always_on: bool = False

    @property
    def folder(self) -> str:
        return below(self.root, self.prefix.rstrip("/")) if self.prefix else self.root


def below(folder: str, path: str) -> str:
    """`path` has forward slashes. This costs a fifth of os.path.join, which tells on a call with many files."""
    path = path.replace("/", os.sep)
    return folder + path if folder.endswith(os.sep) else folder + os.sep + path


def project_root(start: str) -> str:
    return checkouts.find_root(start, signs=(CONFIG_PATH, *PLACES))


class Project:
    def __init__(self, started_in: Sequence[str], is_named: Callable[[Place, str], bool]) -> None:
        """`is_named` says whether the settings of a folder name the checkout at a path below it."""
        self.roots = [project_root(folder) for folder in started_in]
        self._folded_roots = {fold(root) for root in self.roots}
        self._is_named = is_named
        self._folders: dict[str, Place] = {}
        self._mains: dict[str, str] = {}

    def main_checkout(self, root: str) -> str:
        if root not in self._mains:
            self._mains[root] = checkouts.main_checkout(root)
        return self._mains[root]

    def locate(self, file: str) -> list[Place]:
        """The file as it was named and, if a link leads elsewhere in the project, as it really is."""
        place = self._file(file)
        places = [place] if place.root else []
        real = place.real if place.is_missing or not os.path.islink(place.real) else os.path.realpath(place.real)
        if real != file:
            target = self._file(real)
            if target.root and (target.root, target.path) != (place.root, place.path):
                places.append(target)
        return places

    def _file(self, file: str) -> Place:
        parent, name = os.path.split(file)
        folder = self._folder(parent)
        return folder.holding(below(folder.real, name), folder.path + name, is_missing=folder.is_missing)

    def _folder(self, folder: str) -> Place:
        missing = []
        while folder not in self._folders:
            parent, name = os.path.split(folder)
            if not name:
                self._folders[folder] = self._as_checkout(folder, has_git=False) or Place(folder)
                break
            missing.append((folder, name))
            folder = parent
        place = self._folders[folder]
        for folder, name in reversed(missing):
            place = self._folders[folder] = self._step(place, name)
        return place

    def _step(self, above: Place, name: str) -> Place:
        real, path = below(above.real, name), f"{above.path}{name}/"
        try:
            mode = os.lstat(real).st_mode
        except OSError:
            return above.holding(real, path, is_missing=True)
        if stat.S_ISLNK(mode):
            target = os.path.realpath(real)
            if above.root or os.path.islink(target):
                return above.holding(target, path)
            # A link from outside may lead into the project.
            return self._folder(target)
        has_git = checkouts.is_checkout(real)
        if checkout := self._as_checkout(real, has_git=has_git):
            return checkout
        trusted, scopes, inner = above.trusted, above.scopes, above.checkouts
        if trusted and has_git:
            trusted = checkouts.is_submodule(real, above.root) or self._is_named(above, path)
            inner = (*inner, path) if trusted else inner
        if trusted and self._has_markers(real, above.root, path):
            scopes = (*scopes, path)
        has_a_say = has_git or os.access(below(real, ".gitignore"), os.F_OK)
        return Place(real, above.root, path, scopes, inner, path if has_a_say else above.ignoring, trusted)

    def _has_markers(self, real: str, root: str, path: str) -> bool:
        main = self.main_checkout(root)
        folders = [real + os.sep, os.path.join(main, path)] if main else [real + os.sep]
        return any(os.access(folder + marker, os.F_OK) for folder in folders for marker in MARKERS)

    def _as_checkout(self, folder: str, *, has_git: bool) -> Place | None:
        is_ours = fold(folder) in self._folded_roots
        if has_git and not is_ours:
            is_ours = any(checkouts.share_a_repository(folder, root) for root in self.roots)
        return Place(folder, root=folder, scopes=("",), trusted=True) if is_ours else None
