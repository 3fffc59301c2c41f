"""Says where a touched file lies in the project that the host was started in, and whose rules may govern it."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Sequence
from functools import cache

from rulecue.core import checkouts
from rulecue.core.records import Record
from rulecue.core.settings import CONFIG_PATHS
from rulecue.rules.formats import MARKERS, PLACES, Format
from rulecue.rules.globs import fold
from rulecue.rules.model import MAIN_CHECKOUT, PROJECT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.rules.ignores import Ignores


class Place(Record):
    """A file or a folder, as seen from a checkout of the project."""

    # The absolute path, with the links among its folders resolved.
    real: str
    # The project's checkout or linked worktree. Empty outside the project.
    root: str = ""
    # From the root, with forward slashes. A folder's path ends with one, here and below.
    path: str = ""
    # The folders above that may hold rules, outermost first.
    scopes: tuple[str, ...] = ()
    # The submodules and named checkouts among the folders above, outermost first.
    checkouts: tuple[str, ...] = ()
    # False below a link or another checkout, whose rules do not count.
    trusted: bool = False

    def child(self, real: str, path: str) -> Place:
        """Return the place of something in this folder that supplies no rules of its own."""
        return Place(real, self.root, path, self.scopes, self.checkouts)

    def checkout_of(self, path: str) -> str:
        """Return the innermost checkout that holds this place, or a folder above it. The root's path is ""."""
        return max([checkout for checkout in self.checkouts if path.startswith(checkout)], default="")

    @property
    def checkout_folder(self) -> str:
        return below(self.root, self.checkout_of(self.path))

    @property
    def path_in_checkout(self) -> str:
        return self.path.removeprefix(self.checkout_of(self.path))


class Site(Record):
    """A project or a sub-project, with everything that reading its rules depends on."""

    root: str
    # The path from the root to the sub-project, with a slash at its end. Empty for the project itself.
    prefix: str
    # The path from the root to the submodule or named checkout that it is in, if any.
    checkout: str
    # The main checkout, if the root is a linked worktree.
    main: str
    # Returns the Ignores of a checkout's folder.
    ignores: Callable[[str], Ignores]
    personal_folders: Sequence[str] = ()
    # The folders that the host was started in.
    started_in: Sequence[str] = ()
    # Whether the rules to read are the user's own, as they apply to this project.
    is_personal: bool = False
    # The `always_on` setting.
    always_on: bool = False

    @property
    def folder(self) -> str:
        return below(self.root, self.prefix)

    @property
    def checkout_folder(self) -> str:
        return below(self.root, self.checkout)

    def has_start_in(self, folder: str) -> bool:
        """Return whether the host was started in or below a folder, whose path starts at the root."""
        return has_start_in(self.started_in, self.root, folder)


class RuleSource(Record):
    """A rule file as it was found, before it is read."""

    file: str
    format: Format
    site: Site
    origin: str = PROJECT
    # Whether it is an AGENTS.md or its like: one of the format's `notes`.
    is_instruction_file: bool = False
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
        """Return the path from the checkout that has the file, which for a borrowed rule is the main one."""
        return shown(self.file, self.site.main) if self.origin == MAIN_CHECKOUT else self.path


def is_inside(path: str, folder: str) -> bool:
    """Return whether an absolute path lies below a folder."""
    return path.startswith(os.path.join(folder, ""))


def shown(file: str, root: str) -> str:
    """Return a path by which a person or an agent who is at `root` can find a file."""
    if is_inside(file, root):
        return file[len(os.path.join(root, "")) :].replace(os.sep, "/")
    return from_home(file)


def from_home(file: str) -> str:
    """Return an absolute path with forward slashes, starting with `~` if it is in the home folder."""
    for folder in (os.path.expanduser("~"), checkouts.home()):
        if is_inside(file, folder):
            return "~/" + os.path.relpath(file, folder).replace(os.sep, "/")
    return file.replace(os.sep, "/")


def has_start_in(started_in: Sequence[str], root: str, folder: str) -> bool:
    """Return whether the host was started in or below a folder, whose path starts at `root`."""
    inside = below(root, folder) + os.sep
    return any(os.path.join(os.path.realpath(start), "").startswith(inside) for start in started_in)


def below(folder: str, path: str) -> str:
    """Join a folder and a path with forward slashes, which may be empty. This is five times as fast as os.path.join."""
    if not path:
        return folder
    return folder.removesuffix(os.sep) + os.sep + path.removesuffix("/").replace("/", os.sep)


def project_root(start: str) -> str:
    """Return the root of the project that a folder lies in."""
    return checkouts.find_root(start, signs=(*CONFIG_PATHS, *PLACES))


class Project:
    """Locates files in the project, and remembers what it has learnt of each folder on the way."""

    def __init__(self, started_in: Sequence[str], is_named: Callable[[Place, str], bool]) -> None:
        """Find the roots. `is_named` says whether a folder's `checkouts` setting names a checkout below it."""
        self.started_in = started_in
        self.roots = [project_root(folder) for folder in started_in]
        self._folded_roots = {fold(root) for root in self.roots}
        self._is_named = is_named
        self._folders: dict[str, Place] = {}
        # This gives the main checkout of a root that is a linked worktree, or else "".
        self.main_checkout = cache(checkouts.main_checkout)

    def locate(self, file: str) -> list[Place]:
        """Return a file's place as it was named and, if a link leads elsewhere in the project, its real place too."""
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
        return folder.child(below(folder.real, name), folder.path + name)

    def _folder(self, folder: str) -> Place:
        """Return a folder's place, stepping down to it from the nearest folder that is already known."""
        unknown = []
        while folder not in self._folders:
            parent, name = os.path.split(folder)
            if not name:
                self._folders[folder] = self._as_root(folder, has_git=False) or Place(folder)
                break
            unknown.append((folder, name))
            folder = parent
        place = self._folders[folder]
        for folder, name in reversed(unknown):
            place = self._folders[folder] = self._subfolder(place, name)
        return place

    def _subfolder(self, above: Place, name: str) -> Place:
        real, path = below(above.real, name), f"{above.path}{name}/"
        try:
            mode = os.lstat(real).st_mode
        except OSError:
            return above.child(real, path)
        if stat.S_ISLNK(mode):
            target = os.path.realpath(real)
            if above.root or os.path.islink(target):
                return above.child(target, path)
            # A link from outside may lead into the project.
            return self._folder(target)
        has_git = checkouts.is_checkout(real)
        if root := self._as_root(real, has_git=has_git):
            return root
        trusted, scopes, inner = above.trusted, above.scopes, above.checkouts
        if trusted and has_git:
            trusted = checkouts.is_submodule(real, above.root) or self._is_named(above, path)
            if trusted:
                inner = (*inner, path)
        if trusted and self._may_hold_rules(real, above.root, path):
            scopes = (*scopes, path)
        return Place(real, above.root, path, scopes, inner, trusted)

    def _may_hold_rules(self, real: str, root: str, path: str) -> bool:
        """Return whether a folder, here or in the main checkout, has a name in it that rules are kept under."""
        folders = [real + os.sep]
        if main := self.main_checkout(root):
            folders.append(os.path.join(main, path))
        return any(os.access(folder + marker, os.F_OK) for folder in folders for marker in MARKERS)

    def _as_root(self, folder: str, *, has_git: bool) -> Place | None:
        """Return the place of a folder that is the project's root or one of its worktrees, or else None."""
        is_ours = fold(folder) in self._folded_roots
        if has_git and not is_ours:
            is_ours = any(checkouts.share_a_repository(folder, root) for root in self.roots)
        return Place(folder, root=folder, scopes=("",), trusted=True) if is_ours else None
