"""Finds the source that a layer is about. A layer is a folder of specs, such as `backend` or `shop/frontend`."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from rulecue.commands.scope.source import Language, SourceFolder, SourceTree, languages_of_code_blocks
from rulecue.commands.shared.paths import name_of, parent, shown
from rulecue.core.text import count

FRONTEND, BACKEND = "frontend", "backend"
# A language or a package belongs to a layer if its specs name it this often, as a share of the one named most.
_LANGUAGE_SHARE, _PACKAGE_SHARE = 0.75, 0.1
# Beside an interface in one package, these folders hold its server.
_SERVER_FOLDERS = ("server", "api", "electron", BACKEND)


@dataclass(frozen=True)
class LayerSource:
    # Empty where the source is in doubt.
    folders: list[SourceFolder]
    evidence: list[str]


def layer_of(spec_path: str) -> str:
    """Return the layer of a spec, given its path from the folder of specs. It is empty for a spec in no folder."""
    folders = spec_path.split("/")[:-1]
    for at, name in enumerate(folders):
        # Folders below these only sort the layer's specs by subject.
        if name in (FRONTEND, BACKEND):
            return "/".join(folders[: at + 1])
    return "/".join(folders)


def find_source(layer: str, texts: list[str], tree: SourceTree, *, has_both_sides: bool) -> LayerSource:
    """Narrow the source down by the layer's name, then by the paths and the code blocks in the texts of its specs."""
    name = name_of(layer)
    folders, evidence = _fitting_the_name(name, tree, has_both_sides=has_both_sides)
    named = _times_named(texts, tree)
    named_here = sum(named[folder] for folder in folders)
    is_name_enough = bool(evidence) or not layer
    if not is_name_enough and named_here * 2 <= named.total():
        return LayerSource([], [])

    languages = _languages(folders, named, texts)
    folders = [folder for folder in folders if folder.language in languages]
    if named_here:
        folders = _in_named_packages(folders, named, with_siblings=name == BACKEND)
        evidence.append(f"its specs name {count(max(1, round(sum(map(named.__getitem__, folders)))), 'path')} there")
    return LayerSource(folders, evidence or ["it is the project's only language"])


def _fitting_the_name(name: str, tree: SourceTree, *, has_both_sides: bool) -> tuple[list[SourceFolder], list[str]]:
    """Return the folders that a layer of this name may be about, and the evidence if the name says anything."""
    folders = [folder for folder in tree.folders if not folder.is_tests_or_scripts]
    if namesakes := [folder for folder in folders if name and name.lower() in folder.path.lower().split("/")]:
        return namesakes, [f"the layer is named like {shown(namesakes[0].path)}"]
    if name not in (FRONTEND, BACKEND):
        return folders, []
    with_components = {(folder.package, folder.language) for folder in folders if folder.has_components}
    front = [
        folder
        for folder in folders
        if (folder.package, folder.language) in with_components and name_of(folder.path) not in _SERVER_FOLDERS
    ]
    back = [folder for folder in folders if folder not in front]
    if has_both_sides and not (front and back):
        # The two layers share one tree, as in Next.js or a desktop program, and no pattern tells them apart.
        return [], []
    if name == FRONTEND:
        return front, ["a frontend is source with interface components"]
    return back, ["a backend is source without interface components"]


def _times_named(texts: list[str], tree: SourceTree) -> Counter[SourceFolder]:
    """Count the paths that the texts name in each folder. A path that may be in several is shared among them."""
    folder_of = {path: folder for folder in tree.folders for path in folder.files}
    named: Counter[SourceFolder] = Counter()
    for text in texts:
        for files in tree.named_in(text).values():
            meant = {folder_of[path] for path in files}
            named.update(dict.fromkeys(meant, 1 / len(meant)))
    return named


def _languages(folders: list[SourceFolder], named: Counter[SourceFolder], texts: list[str]) -> set[Language]:
    """Return the folders' languages that the texts speak of most. If they speak of none, there must be only one."""
    present = {folder.language for folder in folders}
    scores = Counter(language for text in texts for language in languages_of_code_blocks(text) & present)
    for folder in folders:
        scores[folder.language] += named[folder]
    best = max(scores.values(), default=0)
    if not best and len(present) > 1:
        return set()
    return {language for language in present if scores[language] >= best * _LANGUAGE_SHARE}


def _in_named_packages(
    folders: list[SourceFolder], named: Counter[SourceFolder], *, with_siblings: bool
) -> list[SourceFolder]:
    """Keep the packages that the specs name. One service or crate may stand as an example for those beside it."""
    by_package: Counter[str] = Counter()
    for folder in folders:
        by_package[folder.package] += named[folder]
    best = max(by_package.values())
    kept = {package for package, times in by_package.items() if times >= best * _PACKAGE_SHARE}
    if with_siblings:
        parents = {parent(package) for package in kept if package}
        kept |= {package for package in by_package if package and parent(package) in parents}
    return [folder for folder in folders if folder.package in kept]
