"""Says where a touched file lies in the project that the host was started in, and whose rules may govern it."""

from __future__ import annotations

import os
import stat

from rulecue.rules.formats import MARKERS, PLACES
from rulecue.rules.globs import fold


class Place:
    """A folder, or a file in it, as seen from a checkout of the project."""

    def __init__(self, real: str, root: str = "", path: str = "", scopes: tuple[str, ...] = ()) -> None:
        self.real = real
        # The checkout. Empty outside the project.
        self.root = root
        # From the root, with forward slashes. A folder's ends with one.
        self.path = path
        # The paths of the folders above that may hold rules, outermost first.
        self.scopes = scopes
        # False below a link or another checkout, whose rules do not count.
        self.trusted = False


def _read(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read(1 << 16)).strip()
    except OSError:
        return ""


def git_folders(checkout: str) -> tuple[str, str] | None:
    """A checkout's own git folder, and the one that it shares with its linked worktrees."""
    own = os.path.join(checkout, ".git")
    if os.path.isdir(own):
        return own, own
    pointer = _read(own)
    if not pointer.startswith("gitdir:") or "\0" in pointer:
        return None
    own = os.path.realpath(os.path.join(checkout, pointer[len("gitdir:") :].strip()))
    return own, os.path.realpath(os.path.join(own, _read(os.path.join(own, "commondir"))))


def find_root(start: str) -> str:
    """The checkout around `start`; without git, the outermost folder with rules, short of home or /tmp."""
    folders = [os.path.realpath(start)]
    while not os.access(os.path.join(folders[-1], ".git"), os.F_OK):
        parent = os.path.dirname(folders[-1])
        if parent == folders[-1]:
            return _root_without_git(folders)
        folders.append(parent)
    return folders[-1]


def _root_without_git(folders: list[str]) -> str:
    home = os.path.realpath(os.path.expanduser("~"))
    root = folders[0]
    for folder in folders[1:]:
        # The hosts keep their user settings in the home folder, and anyone may write to a folder such as /tmp.
        if home in (root, folder) or not os.path.isdir(folder) or os.stat(folder).st_mode & stat.S_ISVTX:
            break
        if any(os.path.exists(os.path.join(folder, name)) for name in (".trellis/config.yaml", *PLACES)):
            root = folder
    return root


class Project:
    def __init__(self, started_in: list[str]) -> None:
        self.roots = [find_root(folder) for folder in started_in]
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
        real = os.path.join(above.real, name)
        place = Place(real, above.root, f"{above.path}{name}/", above.scopes)
        try:
            mode = os.lstat(real).st_mode
        except OSError:
            return place
        if stat.S_ISLNK(mode):
            place.real = os.path.realpath(real)
            return place if above.root or os.path.islink(place.real) else self._folder(place.real)
        inside = real + os.sep
        has_git = os.access(inside + ".git", os.F_OK)
        if checkout := self._as_checkout(real, has_git=has_git):
            return checkout
        place.trusted = above.trusted and (not has_git or self._is_submodule(place))
        if place.trusted:
            for marker in MARKERS:
                if os.access(inside + marker, os.F_OK):
                    place.scopes = (*place.scopes, place.path)
                    break
        return place

    def _as_checkout(self, folder: str, *, has_git: bool) -> Place | None:
        if fold(folder) not in self._folded_roots and not (has_git and self._is_worktree(folder)):
            return None
        place = Place(folder, folder, "", ("",))
        place.trusted = True
        return place

    def _is_worktree(self, folder: str) -> bool:
        theirs = git_folders(folder)
        if not theirs or not any((ours := git_folders(root)) and ours[1] == theirs[1] for root in self.roots):
            return False
        # Anyone can write a `.git` file that names our repository, so the repository must name the folder too.
        own, shared = theirs
        named = shared if own == shared else os.path.join(own, _read(os.path.join(own, "gitdir")))
        return os.path.realpath(named) == os.path.join(folder, ".git")

    @staticmethod
    def _is_submodule(place: Place) -> bool:
        parent = os.path.dirname(place.real)
        while parent != place.root and not git_folders(parent):
            parent = os.path.dirname(parent)
        path = os.path.relpath(place.real, parent).replace(os.sep, "/")
        settings = (line.partition("=") for line in _read(os.path.join(parent, ".gitmodules")).split("\n"))
        return any(key.strip() == "path" and value.strip().strip('"') == path for key, _, value in settings)
