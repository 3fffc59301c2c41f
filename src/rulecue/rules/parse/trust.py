"""Decides which files a link or an include may lead to, so that a rule cannot send the user's secrets to a model."""

import os
import re

from rulecue.core import text
from rulecue.core.checkouts import find_root, home
from rulecue.rules.formats import MARKDOWN, PLACES, RULE_FOLDERS
from rulecue.rules.model import PERSONAL
from rulecue.rules.parse import frontmatter, pattern_lists
from rulecue.rules.project import RuleSource, is_inside, shown

MAX_TEXT_LINKS = 5
ANY_MARKDOWN = (*MARKDOWN, ".markdown", ".mdx")
# Unlike other refusals, this one must not be cured by copying the text.
SECRETS = "a file of secrets"
_MAX_LINK_BYTES = 1024
_SECRET_NAME = re.compile(
    r"\.env(?:rc|[._-].*)?|.*\.(?:env|env\.local|key|pem|p8|p12|pfx|ppk)|id_(?:rsa|dsa|ecdsa|ed25519)"
)
_SAMPLES = (".example", ".sample", ".template", ".dist")
_PRIVATE_KEY = re.compile(rb"-----BEGIN [A-Z ]*PRIVATE KEY")
_IGNORED = "a file that git ignores"


class Trust:
    """Judges the links and includes of one rule."""

    def __init__(self, source: RuleSource, depends_on: list[str]) -> None:
        """Start on a rule. The files whose change could change an answer are added to `depends_on`."""
        self._source = source
        self._depends_on = depends_on
        self._personal_folders = [os.path.realpath(folder) for folder in source.site.personal_folders]
        self._linked_folder = ""

    def allow_neighbours(self, real: str) -> None:
        """Let a rule from outside include the files beside it, if it is the user's or its folder is linked in."""
        folder = os.path.dirname(real)
        if self._checkout_of(real) or folder == home() or is_inside(home(), folder):
            return
        if self._source.origin == PERSONAL:
            self._personal_folders.append(folder)
        elif folder == os.path.realpath(os.path.dirname(self._source.file)):
            self._linked_folder = folder

    def refusal(self, real: str, *, is_the_rule: bool = False) -> str:
        """Return what kind of file this is if it may not be sent, or "" if it may. `real` has no links in it."""
        checkout = self._checkout_of(real)
        if ".git" in real[len(checkout) :].lower().split(os.sep):
            return "a file in .git"
        if _is_secret(real):
            return SECRETS
        is_personal_file = any(is_inside(real, folder) for folder in self._personal_folders)
        if self._source.origin == PERSONAL and (is_the_rule or is_personal_file):
            return ""
        if checkout:
            refusal = self._refusal_inside(real, checkout)
        elif real.lower().endswith(MARKDOWN) and (is_personal_file or self._is_shared_rule(real)):
            refusal = ""
        else:
            refusal = "a file outside the project"
        return "" if refusal and declares_patterns(real) else refusal

    def _checkout_of(self, real: str) -> str:
        """Return the innermost of the rule's checkouts that holds a file, or "" for a file outside the project."""
        site = self._source.site
        # A home folder that is a repository of dotfiles does not make one project of everything in it.
        if site.root == home() and not is_inside(real, site.folder):
            return ""
        checkouts = (site.main, site.root, site.checkout_folder)
        return max((folder for folder in checkouts if folder and is_inside(real, folder)), key=len, default="")

    def _refusal_inside(self, real: str, checkout: str) -> str:
        source, path = self._source, shown(real, checkout)
        folder, slash, name = path.rpartition("/")
        is_markdown = name.lower().endswith(ANY_MARKDOWN) or name in PLACES
        is_beside_rule = is_inside(real, os.path.dirname(source.file))
        if is_markdown and (_is_in_rule_folder(path) or (source.format.name == "folder" and is_beside_rule)):
            return ""
        ignores = source.site.ignores(checkout)
        if not is_markdown:
            self._depends_on.append(ignores.index_file)
            return "" if ignores.is_tracked(path) else "a file that is neither Markdown nor tracked by git"
        self._depends_on += ignores.depends_on(path)
        # An ignored AGENTS.md counts, like an ignored rule folder, where the folder that holds it is not ignored. A
        # CLAUDE.local.md is private, so it goes only to a rule that it is sent with anyway.
        if name in PLACES and (is_beside_rule or not name.endswith(".local.md")):
            return _IGNORED if ignores.ignored_folder(folder + slash, [name]) else ""
        # A checkout inside this one has an `info/exclude` of its own.
        inner = find_root(os.path.dirname(real))
        is_ignored_inside = is_inside(inner, checkout) and source.site.ignores(inner).why(shown(real, inner))
        return _IGNORED if ignores.why(path) or is_ignored_inside else ""

    def _is_shared_rule(self, real: str) -> bool:
        """Return whether a file outside the project is in a rule folder. Those in the home are the user's alone."""
        if self._linked_folder and is_inside(real, self._linked_folder):
            return True
        if any(is_inside(real, os.path.realpath(os.path.join(home(), place))) for place in RULE_FOLDERS):
            return False
        return _is_in_rule_folder(real.replace(os.sep, "/"))


def _is_in_rule_folder(path: str) -> bool:
    return any(f"/{place}/" in f"/{path}" for place in RULE_FOLDERS)


def _is_secret(file: str) -> bool:
    """Return whether a file is an environment file or a key, which is never sent even if git tracks it."""
    name = os.path.basename(file).lower()
    if _SECRET_NAME.fullmatch(name):
        return not name.endswith(_SAMPLES)
    if name.endswith(ANY_MARKDOWN):
        return False
    try:
        return bool(_PRIVATE_KEY.search(text.read_bytes(file, frontmatter.MAX_FRONTMATTER)))
    except text.Unreadable:
        return False


def declares_patterns(file: str, *keys: str) -> bool:
    """Return whether a file's frontmatter has patterns, which marks it as a rule. Without `keys`, any tool's count."""
    try:
        content = text.decode(text.read_bytes(file, frontmatter.MAX_FRONTMATTER), whole=False)
        document = frontmatter.parse(content)
        fields = document.named(*keys) if keys else document.pattern_fields()
        return any(pattern_lists.read(field) for field in fields)
    except (text.Unreadable, frontmatter.BadFrontmatter):
        return False


def text_link(file: str, data: bytes | None = None) -> str:
    """Return the target of a link that git checked out as a file with the target's name in it, as it does on Windows.

    Return "" for any other file. `data` is the file's content, if it has been read already.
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
