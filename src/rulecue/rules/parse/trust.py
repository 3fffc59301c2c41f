"""Which files a link or an include may lead to. Else a checkout could have any file of the user's sent to a model."""

from __future__ import annotations

import os

from rulecue.core import text
from rulecue.rules.formats import MARKDOWN, NOTES, RULE_FOLDERS
from rulecue.rules.model import PERSONAL
from rulecue.rules.parse import frontmatter, pattern_lists
from rulecue.rules.parse.source import Source, is_inside
from rulecue.system.checkouts import home

MAX_TEXT_LINKS = 5
_MAX_LINK_BYTES = 1024
_SAMPLES = (".example", ".sample", ".template", ".dist")


class Trust:
    """For one rule."""

    def __init__(self, source: Source, consulted: list[str]) -> None:
        """`consulted` gains the files that the answers depend on."""
        self._source = source
        self._consulted = consulted
        self._own_folders = [os.path.realpath(folder) for folder in source.site.personal_folders]
        self._linked_folder = ""

    def welcome(self, real: str) -> None:
        """Lets a rule from outside include its neighbours, if it is the person's or its whole folder is linked in."""
        folder = os.path.dirname(real)
        if self._checkout_of(real) or folder == home() or is_inside(home(), folder):
            return
        if self._source.origin == PERSONAL:
            self._own_folders.append(folder)
        elif folder == os.path.realpath(os.path.dirname(self._source.file)):
            self._linked_folder = folder

    def refusal(self, real: str, *, is_the_rule: bool = False) -> str:
        """What kind of file this is, if it may not be followed to. `real` has no links in it."""
        names = real[len(self._checkout_of(real)) :].lower().split(os.sep)
        if ".git" in names:
            return "a file in .git"
        if (names[-1] == ".env" or names[-1].startswith(".env.")) and not names[-1].endswith(_SAMPLES):
            return "a file of secrets"
        if is_the_rule and self._source.origin == PERSONAL:
            return ""
        if any(is_inside(real, folder) for folder in self._own_folders):
            return ""
        refusal = self._by_place(real)
        return "" if refusal and declares_patterns(real) else refusal

    def _checkout_of(self, real: str) -> str:
        site = self._source.site
        checkouts = [site.main, site.root, os.path.normpath(os.path.join(site.root, site.checkout))]
        # A home folder that is a repository of dotfiles does not make one project of everything in it.
        if site.root == home() and not is_inside(real, site.folder):
            return ""
        return max((folder for folder in checkouts if folder and is_inside(real, folder)), key=len, default="")

    def _by_place(self, real: str) -> str:
        checkout = self._checkout_of(real)
        if not checkout:
            return "" if self._is_shared_rule(real) else "a file outside the project"
        site = self._source.site
        path = os.path.relpath(real, checkout).replace(os.sep, "/")
        if _is_in_rule_folder(path):
            return ""
        # A project could name any folder in `sources`, so there only what looks like a rule counts.
        if self._source.format.name == "folder" and path.endswith(MARKDOWN) and _is_beside(self._source, real):
            return ""
        ignores = site.ignores(checkout)
        self._consulted += ignores.depends_on(path)
        folder, slash, name = path.rpartition("/")
        # A CLAUDE.local.md is ignored because it is private, so it goes only to a rule that it is sent with anyway.
        if name in NOTES and (not name.endswith(".local.md") or _is_beside(self._source, real)):
            # Like a rule folder, it counts where the folder that holds it is not ignored.
            return "a file that git ignores" if ignores.whole_folder(folder + slash, name) else ""
        return "a file that git ignores" if ignores.hides(path) else ""

    def _is_shared_rule(self, real: str) -> bool:
        """Whether a file outside the project is Markdown in a rule folder. Those of the home are the person's."""
        if not real.lower().endswith(MARKDOWN):
            return False
        if self._linked_folder and is_inside(real, self._linked_folder):
            return True
        if any(is_inside(real, os.path.realpath(os.path.join(home(), place))) for place in RULE_FOLDERS):
            return False
        return _is_in_rule_folder(real.replace(os.sep, "/"))


def _is_in_rule_folder(path: str) -> bool:
    return any(f"/{place}/" in f"/{path}" for place in RULE_FOLDERS)


def _is_beside(source: Source, real: str) -> bool:
    return is_inside(real, os.path.dirname(source.file))


def declares_patterns(file: str) -> bool:
    try:
        content = text.decode(text.read_bytes(file, frontmatter.MAX_FRONTMATTER), whole=False)
        return any(pattern_lists.read(field) for field in frontmatter.parse(content).pattern_fields())
    except (text.Unreadable, frontmatter.BadFrontmatter):
        return False


def text_link(file: str, data: bytes | None = None) -> str:
    """Where a link leads that git checked out as a file with the target's name in it, as it does on Windows.

    Empty for any other file. `data` is the file's content, if it has been read.
    """
    if data is None:
        try:
            data = text.read_bytes(file, _MAX_LINK_BYTES + 1)
        except text.Unreadable:
            return ""
    if len(data) > _MAX_LINK_BYTES:
        return ""
    name = data.decode("utf-8-sig", "replace").strip().replace("\\", "/")
    if not name.strip("./") or not name.isprintable() or name.startswith("@"):
        return ""
    target = os.path.normpath(os.path.join(os.path.dirname(file), name))
    is_named_like_a_rule = name.lower().endswith(MARKDOWN) and not any(mark in name for mark in " :([<")
    return target if is_named_like_a_rule or os.path.lexists(target) else ""
