"""Divides a project's source into parts: the files in one language under one root."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass
from enum import Enum

from rulecue.reports.paths import (
    ancestors,
    below,
    folders_of,
    is_within,
    join,
    name_of,
    parent,
    suffix_of,
    vocabulary,
)
from rulecue.reports.scoping import languages, sides
from rulecue.reports.scoping.languages import DART, LOOKS, SHELL, WEB, Language
from rulecue.reports.scoping.sides import Side

_NOT_OURS = vocabulary(
    "node_modules vendor vendors third_party thirdparty third-party 3rdparty site-packages dist pods carthage "
    "managed_components bower_components uni_modules miniprogram_npm oh_modules wailsjs"
)
_SUPPORT = vocabulary("test tests __tests__ spec e2e integration_test cypress benches benchmarks scripts script tools")
_ASIDE = vocabulary("doc docs documentation docs-site example examples sample samples fixtures testdata playground")
# Deeper down, these are as likely to name a service or a package.
_ASIDE_AT_TOP = vocabulary(
    "website demo demos reference references archive legacy prototype prototypes public build deploy skills ref refs "
    "upstream extern deps tmp temp backup old"
)
# With an `__init__.py`, these are part of the product.
_ALSO_PACKAGES = vocabulary("tools skills build deploy public")
# Folders that hold projects, and are none themselves.
_CONTAINERS = vocabulary("apps packages services modules libs crates plugins projects")
# What Flutter and React Native generate to start an app on each platform.
_RUNNERS = vocabulary("android ios macos linux windows web ohos")
_SERVERLESS = vocabulary("api functions worker convex supabase")
# Where frameworks keep code that was bought, downloaded or bundled.
_BROUGHT_IN = re.compile(
    r"(?:^|/)(?:Assets/Plugins/|addons/.*\.gd$|(?:static|wwwroot|public)/"
    r"(?:(?:\w+/)?(?:libs?|plugins)/|_next/|_nuxt/|assets/[^/]+-[\w-]{5,}\.(?:js|css)$))"
)
_PAGE = re.compile(r"\.html\b|/views/")
_TOOLING = re.compile(r"\.(?:config|conf|min)\.\w+$|(?:^|/)\.|(?:^|/)(?:next|vite)-env\.d\.ts$")


class Role(Enum):
    MAIN = "the product"
    SUPPORT = "its tests and scripts"
    ASIDE = "examples, documents and generated shells"


@dataclass(frozen=True, eq=False)
class Part:
    root: str
    language: Language
    files: tuple[str, ...]
    role: Role
    side: Side
    manifest: str | None
    # Parts with one of these are built together, as the modules of a Maven project or the crates of a workspace.
    family: str


def is_tooling(path: str) -> bool:
    """A tool's settings or output, which only happen to be in the language of the source."""
    return bool(_TOOLING.search(path))


def is_ours(path: str) -> bool:
    """Whether the team writes it. Hidden folders at the top are tools' own, Trellis's scripts among them."""
    # In a Java package's name, `vendor` is the business's own word.
    folders = re.sub(r"/(?:java|kotlin)/.*", "/", path.lower()).split("/")[:-1]
    is_hidden = bool(folders) and path.startswith(".")
    return not is_hidden and _NOT_OURS.isdisjoint(folders) and not _BROUGHT_IN.search(path)


def find(files: list[str], top: str) -> list[Part]:
    """The parts in the folder `top`, which is the project's root or a package's."""
    ours = [path for path in files if is_within(path, top) and is_ours(below(path, top))]
    layout = _Layout(ours, top)
    grouped: dict[tuple[str, Language], list[str]] = defaultdict(list)
    for path in ours:
        language = languages.of_file(path)
        if language and not is_tooling(path):
            grouped[layout.root_of(path, language), language].append(path)
    return [layout.part(root, language, members) for (root, language), members in grouped.items()]


class _Layout:
    def __init__(self, files: list[str], top: str) -> None:
        self._top = top
        self._folders = folders_of(files)
        self._python_packages = {parent(path) for path in files if name_of(path) == "__init__.py"}
        # Plain sites and browser extensions need no build, and so have no package.json.
        self._is_site = join(top, "index.html") in files or join(top, "manifest.json") in files
        self._android = [parent(path) for path in files if name_of(path) == "AndroidManifest.xml"]
        self._manifests: dict[tuple[str, Language], str] = {}
        for path in files:
            if language := languages.of_manifest(path):
                self._manifests.setdefault((parent(path), language), path)

    def _built_in(self, path: str, language: Language) -> list[str]:
        """The folders above a path that have a manifest of the language, nearest first."""
        return [folder for folder in ancestors(path) if (folder, language) in self._manifests]

    def root_of(self, path: str, language: Language) -> str:
        built_in = self._built_in(path, language)
        root = built_in[0] if built_in else self._top
        names = below(path, root).split("/")[:-1]
        if not names:
            return root
        first = join(root, names[0])
        if root == self._top and names[0] in _CONTAINERS and len(names) > 1 and language == WEB:
            return join(first, names[1])
        is_imported = names[0] in _ALSO_PACKAGES and first in self._python_packages
        if root == self._top and names[0].lower() in _SUPPORT | _ASIDE | _ASIDE_AT_TOP and not is_imported:
            return first
        if language == WEB and (half := self._half(root, names)):
            return half
        if built_in or (language == WEB and self._is_site):
            return root
        return join(first, names[1]) if names[0] in _CONTAINERS and len(names) > 1 else first

    def _half(self, root: str, names: list[str]) -> str | None:
        """One package.json often serves a client and a server, each in a folder that says which it is."""
        if names[0] in _SERVERLESS and join(root, "src") in self._folders:
            return join(root, names[0])
        if names[0] == "src" and len(names) > 1:
            root, names = join(root, "src"), names[1:]
            # Without a folder for the client, the rest of `src/` serves both sides.
            if names[0] == "server" and not any(join(root, name) in self._folders for name in sides.FRONT_HALVES):
                return None
        is_electron = join(root, "renderer") in self._folders or join(root, "preload") in self._folders
        if names[0] in sides.FRONT_HALVES | sides.BACK_HALVES or (names[0] == "main" and is_electron):
            return join(root, names[0])
        return None

    def part(self, root: str, language: Language, files: list[str]) -> Part:
        built_in = self._built_in(join(root, "any"), language)
        manifest = self._manifests[built_in[0], language] if built_in else None
        if language == WEB:
            # The packages of a JavaScript workspace have little in common: a site, a server, a lint preset.
            # Namesakes are one app in several systems: `billing/WebApp` and `account/WebApp`.
            family = name_of(built_in[0] if built_in else root)
        elif built_in and (built_in[-1] != root or parent(root) == self._top):
            family = built_in[-1]
        else:
            family = parent(root)
        is_android = "java" in language.suffixes and any(is_within(folder, family) for folder in self._android)
        side = (
            Side.FRONT
            if is_android and name_of(root) not in sides.BACK_HALVES
            else sides.of_source(root, language, files)
        )
        # A code generator's templates, or a stylesheet for a report, are no interface.
        is_scrap = all(suffix_of(path) in LOOKS for path in files) and not any(map(_PAGE.search, files))
        role = Role.ASIDE if is_scrap else self._role(root, language)
        return Part(root, language, tuple(files), role, side, manifest, family)

    def _role(self, root: str, language: Language) -> Role:
        names = below(root, self._top).lower().split("/")
        if len(names) == 1 and names[0] in _ALSO_PACKAGES and root in self._python_packages:
            return Role.MAIN
        if _ASIDE.intersection(names) or names[0] in _ASIDE_AT_TOP or self._is_runner(root, language):
            return Role.ASIDE
        if _SUPPORT.intersection(names) or language == SHELL:
            return Role.SUPPORT
        return Role.MAIN

    def _is_runner(self, root: str, language: Language) -> bool:
        for folder in (root, *ancestors(root)):
            if name_of(folder) in _RUNNERS and language != DART:
                in_flutter = (parent(folder), DART) in self._manifests
                if in_flutter and (folder, WEB) not in self._manifests:
                    return True
        return False
