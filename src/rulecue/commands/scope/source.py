"""Divides a project's source into packages and folders of one language each, and finds the files that a text names."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from posixpath import basename, dirname, join, normpath

import yaml

from rulecue.commands.shared.paths import ancestors, below, is_within, suffix_of
from rulecue.core import text
from rulecue.core.settings import CONFIG_PATH
from rulecue.rules.parse import config_file

# The other sections of Trellis's settings are not ours, and need not even be YAML.
_PACKAGES_SECTION = re.compile(r"^packages[ \t]*:.*(?:\n(?:[ \t#-].*)?)*", re.MULTILINE)


@dataclass(frozen=True)
class Language:
    """A programming language, and the names by which its files and packages are known."""

    name: str
    # Both are separated by spaces. A manifest is a file's name, or its suffix with the dot.
    suffixes: str
    manifests: str


_COMPONENT_SUFFIXES = "tsx jsx vue svelte astro"
_LANGUAGES = (
    Language("JavaScript or TypeScript", f"ts js mjs cjs {_COMPONENT_SUFFIXES}", "package.json deno.json"),
    Language("Go", "go", "go.mod"),
    Language("Python", "py", "pyproject.toml setup.py requirements.txt"),
    Language("Rust", "rs", "Cargo.toml"),
    Language("Java or Kotlin", "java kt", "pom.xml build.gradle build.gradle.kts"),
    Language("C#", "cs", ".csproj"),
    Language("C or C++", "c h cc cpp hpp", "CMakeLists.txt"),
    Language("Dart", "dart", "pubspec.yaml"),
    Language("Swift", "swift", "Package.swift"),
    Language("PHP", "php", "composer.json"),
    Language("Ruby", "rb", "Gemfile"),
    Language("Elixir", "ex exs", "mix.exs"),
)
_BY_SUFFIX = {suffix: language for language in _LANGUAGES for suffix in language.suffixes.split()}
# Hidden folders, other people's code, examples, documentation sites and tools' settings belong to no layer.
_NOT_SOURCE = re.compile(r"(^|/)\.|^(vendor|third_party|examples?|samples?|docs?)/|\.config\.\w+$")
_TESTS_OR_SCRIPTS = re.compile(r"tests?|e2e|scripts|benches|benchmarks")
# ASCII only, since Chinese puts no space between a word and a path.
PATH = re.compile(r"[\w.-]{1,100}(?:/[\w.()\[\]-]{1,100}){0,30}/?", re.ASCII)


@dataclass(frozen=True, eq=False)
class SourceFolder:
    """A package with a manifest of its own, or a top-level folder of the package at the root.

    The root itself stands only for the files that lie directly in it.
    """

    path: str
    # The folder with its manifest.
    package: str
    language: Language
    files: list[str]
    is_tests_or_scripts: bool

    @property
    def has_components(self) -> bool:
        """Return whether a tenth of its files are interface components. A server may have a few, for its mails."""
        components = [path for path in self.files if suffix_of(path) in (*_COMPONENT_SUFFIXES.split(), "dart")]
        return len(components) * 10 >= len(self.files)


class SourceTree:
    """The source below one folder, which is the project's root or a package's."""

    def __init__(self, project: Path, files: list[str], root: str) -> None:
        self._project = project
        self.root = root
        self.files = [path for path in files if is_within(path, root) and not _NOT_SOURCE.search(below(path, root))]
        self.folders = self._divide()
        # The files that each spelling may mean: a path may be written from any folder above it.
        self._meanings: dict[str, set[str]] = defaultdict(set)
        for path in (path for folder in self.folders for path in folder.files):
            names = path.split("/")
            for start in range(len(names)):
                self._meanings["/".join(names[start:])].add(path)
                for end in range(start + 1, len(names)):
                    self._meanings["/".join(names[start:end]) + "/"].add(path)

    def _divide(self) -> list[SourceFolder]:
        packages = {(dirname(path), language) for path in self.files if (language := _language_of_manifest(path))}
        grouped: dict[tuple[str, str, Language], list[str]] = defaultdict(list)
        for path in self.files:
            if language := _BY_SUFFIX.get(suffix_of(path)):
                package = next((folder for folder in ancestors(path) if (folder, language) in packages), self.root)
                folder = package
                if package == self.root and dirname(path) != self.root:
                    folder = join(self.root, below(path, self.root).partition("/")[0])
                grouped[folder, package, language].append(path)
        folders = []
        for (folder, package, language), files in grouped.items():
            is_tests_or_scripts = bool(_TESTS_OR_SCRIPTS.fullmatch(below(folder, self.root).partition("/")[0]))
            folders.append(SourceFolder(folder, package, language, files, is_tests_or_scripts))
        return folders

    def named_in(self, text: str) -> list[set[str]]:
        """Return, for each file or folder of the source that a text names, the files that it may mean."""
        named = []
        for token in PATH.findall(text):
            written = token.removeprefix("./").rstrip(".)]")
            if "/" in written and written not in self._meanings:
                written = written.rstrip("/") + "/"
            named.append(written)
        return [self._meanings[written] for written in dict.fromkeys(named) if written in self._meanings]

    def words_in(self, files: list[str]) -> set[str]:
        """Return the words and identifiers in these files."""
        readable = filter(Path.is_file, map(self._project.joinpath, files))
        return {word for file in readable for word in re.findall(r"\w+", file.read_text("utf-8", "replace"))}


def _language_of_manifest(path: str) -> Language | None:
    spellings = {basename(path), f".{suffix_of(path)}"}
    return next((language for language in _LANGUAGES if spellings.intersection(language.manifests.split())), None)


def languages_of_code_blocks(text: str) -> set[Language]:
    """Return the languages that a text's code blocks are labelled with."""
    labels = set(re.findall(r"(?m)^\s*```(\w+)", text.lower()))
    return {
        language
        for language in _LANGUAGES
        if labels.intersection(f"{language.suffixes} {language.name}".lower().split())
    }


def declared_packages(project: str) -> dict[str, str]:
    """Return the folder of each package in `.trellis/config.yaml`, by its name without `@scope/`.

    Raise `Unreadable` if the file's `packages` section is faulty.
    """
    path = os.path.join(project, CONFIG_PATH)
    section = _PACKAGES_SECTION.search(config_file.read_text(path)) if os.path.lexists(path) else None
    if not section:
        return {}
    try:
        declared = yaml.load(section[0].expandtabs(2), Loader=yaml.BaseLoader)["packages"] or {}
    except (yaml.YAMLError, RecursionError, TypeError) as error:
        raise text.Unreadable("`packages` is not valid YAML", "fix it") from error
    if not isinstance(declared, dict):
        raise text.Unreadable("`packages` is not a mapping", "give each package's name a `path`")
    folders = {}
    for name, entry in declared.items():
        fields = entry if isinstance(entry, dict) else {"path": entry}
        written = fields.get("path")
        # The folder of a package with a repository of its own is absent until that is checked out.
        is_own_repository = fields.get("type") == "submodule" or fields.get("git") == "true"
        if isinstance(written, str) and written:
            folder = normpath(written.replace("\\", "/")).strip("/")
            # A package that has moved is found by its name and its specs, as if it were not declared.
            if os.path.isdir(os.path.join(project, folder)) or is_own_repository:
                folders[name.rpartition("/")[2]] = "" if folder == "." else folder
    return folders
