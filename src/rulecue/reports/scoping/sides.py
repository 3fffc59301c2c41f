"""Tells the front of a product, which people see, from its back."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum

from rulecue.reports.paths import below, is_within, join, name_of, parent, suffix_of, vocabulary, words_of
from rulecue.reports.scoping.languages import COMPONENTS, DART, LOOKS, SWIFT, WEB, Language


class Side(Enum):
    FRONT = "front"
    BACK = "back"
    # Source with pages and server code in one tree, as a Next.js app has; a layer whose name takes no side.
    BOTH = "both"


# Folders that hold one whole side, when they are at the top of a JavaScript package.
FRONT_HALVES = vocabulary("frontend client web renderer")
BACK_HALVES = vocabulary("backend server electron preload")
_FRONT_NAMES = vocabulary("frontend front fe web webapp webui ui gui client renderer mobile miniprogram h5 前端 客户端")
_BACK_NAMES = vocabulary("backend back be server api main preload 后端 服务端")
_FRONT_SUBJECTS = vocabulary("component components hook hooks state styling widgets")
_BACK_SUBJECTS = vocabulary("database logging migrations transactions")
_FRONT_FOLDERS = vocabulary("frontend ui gui tui components widgets screens views theme viewmodels")
# In other languages, these are as often a server's.
_FRONT_FOLDERS_OF_THE_WEB = vocabulary("client renderer hooks composables layouts styles stores contexts")
_BACK_FOLDERS = vocabulary(
    "backend server db database prisma drizzle migrations repositories repository dao controllers functions convex "
    "supabase"
)
_SERVER_FILE = re.compile(
    r"(?:^|/)(?:app|pages|routes)/(?:\([^/]*\)/)?api/|^(?:api|worker|functions|convex)/|(?:^|/)server/|[.+]server\.\w+$"
)
_INTERFACES = vocabulary("react vue tui spa dashboard admin console panel popup webview")
_MAIL = re.compile(r"(?:^|/)(?:e?mails?|mailers?)/")
_NATIVE_VIEWS = vocabulary("xaml axaml razor qml")
_EXTENSION_PAGES = vocabulary("popup.html sidepanel.html options.html")
# A server may have a few templates for mail, and a page or two.
_SEEN_SHARE = 0.08
_SEEN_FILES = 30


def of_name(name: str) -> Side:
    """The side that a layer's or a folder's name states. In `web-api` and `api-client` the last word decides."""
    for word in reversed(words_of(name)):
        if word in _FRONT_NAMES:
            return Side.FRONT
        if word in _BACK_NAMES:
            return Side.BACK
    return Side.BOTH


def of_subjects(stems: list[str]) -> Side:
    """The side that the names of a layer's specs show."""
    words = {word for stem in stems for word in words_of(stem)}
    front, back = (len(words & subjects) for subjects in (_FRONT_SUBJECTS, _BACK_SUBJECTS))
    if front > 1 and not back:
        return Side.FRONT
    return Side.BACK if back > 1 and not front else Side.BOTH


def of_source(root: str, language: Language, files: list[str]) -> Side:
    suffixes = Counter(suffix_of(path) for path in files if not _MAIL.search(path))

    def has_many(wanted: Iterable[str]) -> bool:
        return sum(suffixes[suffix] for suffix in wanted) >= min(_SEEN_FILES, _SEEN_SHARE * len(files))

    named = of_name(name_of(root))
    if language in (DART, SWIFT):
        return Side.BACK if named == Side.BACK else Side.FRONT
    if language != WEB:
        return Side.FRONT if has_many(_NATIVE_VIEWS) else Side.BACK
    if named == Side.BACK and not has_many(COMPONENTS):
        # Pages that a server in another language renders are still its front.
        is_static = all(re.search(r"/(?:static|templates|public|wwwroot|assets)/", path) for path in files)
        return Side.FRONT if is_static else Side.BACK
    is_static = all("/static/" in f"/{path}" for path in files)
    is_page = is_static or not {join(root, "index.html"), join(root, "src/index.html")}.isdisjoint(files)
    is_extension = any(name_of(path) in _EXTENSION_PAGES for path in files)
    if named != Side.FRONT and not has_many(COMPONENTS | LOOKS) and not is_page and not is_extension:
        return Side.BACK
    if named != Side.FRONT and enclave(root, files):
        return Side.BOTH
    serves = any(_SERVER_FILE.search(below(path, root)) and suffix_of(path) not in COMPONENTS for path in files)
    return Side.BOTH if serves else Side.FRONT


def enclave(root: str, files: Sequence[str]) -> str | None:
    """The one folder that holds a program's whole interface, as `src/ui/` beside `src/engine/`."""
    folders = [parent(path) for path in files if suffix_of(path) in COMPONENTS and not _MAIL.search(path)]
    if not folders:
        return None
    start = join(root, "src") if all(is_within(folder, join(root, "src")) for folder in folders) else root
    name = below(posixpath.commonpath(folders), start).partition("/")[0]
    if of_name(name) != Side.FRONT and _INTERFACES.isdisjoint(words_of(name)):
        return None
    outside = [path for path in files if not is_within(path, join(start, name)) and of_file(path) != Side.FRONT]
    return join(start, name) if len(outside) * 4 >= len(files) else None


def has_interface(root: str, files: Iterable[str]) -> bool:
    return any(of_file(below(path, root)) == Side.FRONT for path in files)


def of_file(path: str) -> Side:
    """The side that a file's own path states, from the root of its part."""
    if suffix_of(path) in COMPONENTS | LOOKS | _NATIVE_VIEWS:
        return Side.FRONT
    if _SERVER_FILE.search(path):
        return Side.BACK
    for name in path.lower().split("/")[:-1]:
        if name in _FRONT_FOLDERS or (name in _FRONT_FOLDERS_OF_THE_WEB and suffix_of(path) in WEB.suffixes):
            return Side.FRONT
        if name in _BACK_FOLDERS:
            return Side.BACK
    return Side.BOTH
