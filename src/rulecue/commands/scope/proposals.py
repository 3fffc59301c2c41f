"""Proposes the patterns of a spec: its layer's source if it is general, or the folders of the feature it is about.

A layer is a folder of specs, such as `backend` or `shop/frontend`.
"""

import re
from collections import Counter
from dataclasses import dataclass
from posixpath import basename, dirname, join

from rulecue.commands.scope.source import Language, SourceFolder, SourceTree, languages_of_code_blocks
from rulecue.commands.shared.paths import escaped, folders_of, is_within, shown, suffix_of, words_of
from rulecue.core.text import count

FRONTEND, BACKEND = "frontend", "backend"
# A language or a package belongs to a layer if its specs name it this often, as a share of the one named most.
_LANGUAGE_SHARE, _PACKAGE_SHARE = 0.75, 0.1
# Beside an interface in one package, these folders hold its server.
_SERVER_FOLDERS = ("server", "api", "electron", BACKEND)
# A spec is general if its name is made of these words alone. Most are from the names of Trellis's own templates.
_GENERAL_WORD = re.compile(
    "(?:(?:directory|structure|architecture|database|error|handling|logging|quality|component|hook|state|management"
    "|type|safety|testing|test|naming|styling|style|security|api|coding|code|project|frontend|backend|and"
    "|guideline|convention|standard|pattern|contract|rule)s?"
    "|目录|结构|架构|数据库|错误|处理|日志|质量|组件|状态|管理|类型|安全|测试|命名|代码|编码|开发|规范|指南)+"
)
_ABOUT_TESTS_TOO = re.compile("quality|test|质量|测试")
# Files in no language of their own, by the subject of the spec that is about them.
_OTHER_SUFFIXES = {"database|数据库": ("sql", "prisma"), "component|styl|组件": ("css", "scss", "less")}
# A feature that is spread over more folders than this, or over more of the source, has no place of its own.
_MOST_FOLDERS, _LARGEST_SHARE = 4, 0.5
_CONFIRMED_SHARE = 0.8
# Quoted names of three words or more, in snake case or camel case. Shorter ones occur all over a project.
_IDENTIFIER = re.compile(r"`([a-z]+(?:_[a-z]+){2,}|[A-Za-z][a-z]+(?:[A-Z][a-z]+){2,})\b")


@dataclass(frozen=True)
class Proposal:
    """The patterns that are proposed for one spec, and the reason."""

    # Empty where the spec is better left to `search`.
    patterns: list[str]
    # Why it gets these patterns, or none.
    reason: str


def layer_of(spec_path: str) -> str:
    """Return the layer of a spec, given its path from the folder of specs. It is empty for a spec in no folder."""
    folders = spec_path.split("/")[:-1]
    for at, name in enumerate(folders):
        # Folders below these only sort the layer's specs by subject.
        if name in (FRONTEND, BACKEND):
            return "/".join(folders[: at + 1])
    return "/".join(folders)


def find_source(
    layer: str, texts: list[str], tree: SourceTree, *, has_both_sides: bool
) -> tuple[list[SourceFolder], list[str]]:
    """Return a layer's folders, if they are plain from its name and from the texts of its specs, and the evidence."""
    name = basename(layer)
    folders, evidence = _fitting_the_name(name, tree, has_both_sides=has_both_sides)
    named = _times_named(texts, tree)
    named_here = sum(named[folder] for folder in folders)
    is_name_enough = bool(evidence) or not layer
    if not is_name_enough and named_here * 2 <= named.total():
        return [], []

    languages = _languages(folders, named, texts)
    folders = [folder for folder in folders if folder.language in languages]
    if named_here:
        folders = _in_named_packages(folders, named, with_siblings=name == BACKEND)
        paths = max(1, round(sum(named[folder] for folder in folders)))
        evidence.append(f"its specs name {count(paths, 'path')} there")
    return folders, evidence or ["it is the project's only language"]


def _fitting_the_name(name: str, tree: SourceTree, *, has_both_sides: bool) -> tuple[list[SourceFolder], list[str]]:
    """Return the folders that a layer of this name may be about, and the evidence if the name says anything."""
    folders = [folder for folder in tree.folders if not folder.is_tests_or_scripts]
    if namesakes := [folder for folder in folders if name and name.lower() in folder.path.lower().split("/")]:
        return namesakes, [f"the layer is named like {shown(namesakes[0].path)}"]
    if name not in (FRONTEND, BACKEND):
        return folders, []
    with_components = {(folder.package, folder.language) for folder in folders if folder.has_components}
    beside_components = [folder for folder in folders if (folder.package, folder.language) in with_components]
    front = [folder for folder in beside_components if basename(folder.path) not in _SERVER_FOLDERS]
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
        for files in tree.named_in(text):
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
        parents = {dirname(package) for package in kept if package}
        kept |= {package for package in by_package if package and dirname(package) in parents}
    return [folder for folder in folders if folder.package in kept]


def is_general(stem: str) -> bool:
    """Return whether a spec's file name, less its suffix, is that of general conventions and not of one feature."""
    return all(_GENERAL_WORD.fullmatch(word) for word in words_of(stem))


def propose(stem: str, text: str, layer: list[SourceFolder], tree: SourceTree) -> Proposal:
    """Return the patterns for the spec with this file name, less its suffix, and this text."""
    if not is_general(stem):
        return _for_feature(stem, text, layer, tree)
    if not layer:
        return Proposal([], "nothing shows plainly which source its layer is about")
    reason, beside = "the layer's source", []
    if _ABOUT_TESTS_TOO.search(stem.lower()):
        packages = {(folder.package, folder.language) for folder in layer}
        in_packages = [folder for folder in tree.folders if (folder.package, folder.language) in packages]
        beside = [folder for folder in in_packages if folder.is_tests_or_scripts]
    if beside:
        reason += ", with its tests and scripts"
    return Proposal(_patterns(layer + beside, tree) + _other_patterns(stem, layer, tree), reason)


def roots_of(folders: list[SourceFolder], tree: SourceTree) -> list[str]:
    """Return the folders' paths. A parent stands for its folders if there are several and none of them is left out."""
    languages = {folder.language for folder in folders}
    left_out = [folder.path for folder in tree.folders if folder.language in languages and folder not in folders]
    in_each_parent = Counter(dirname(folder.path) for folder in folders)
    roots = set()
    for folder in folders:
        above = dirname(folder.path)
        is_whole = in_each_parent[above] > 1 and not any(is_within(path, above) for path in left_out)
        roots.add(above if is_whole and tree.root not in (above, folder.path) else folder.path)
    return _outermost(roots - {tree.root}) + sorted(roots & {tree.root})


def _outermost(folders: set[str]) -> list[str]:
    return sorted(folder for folder in folders if not any(is_within(folder, other) for other in folders - {folder}))


def _patterns(folders: list[SourceFolder], tree: SourceTree) -> list[str]:
    """Return a pattern for each suffix in each root. They have no braces, so that Trellis's own hook reads them too."""
    files = [path for folder in folders for path in folder.files]
    if tree.root and len(folders) == len(tree.folders):
        return _patterns_below(tree.root, files)
    patterns = []
    for root in roots_of(folders, tree):
        if root == tree.root:
            suffixes = {suffix_of(path) for path in files if dirname(path) == root}
            patterns += [join(escaped(root), f"*.{suffix}") for suffix in sorted(suffixes)]
        else:
            patterns += _patterns_below(root, files)
    return patterns


def _patterns_below(folder: str, files: list[str]) -> list[str]:
    suffixes = {suffix_of(path) for path in files if is_within(path, folder)}
    return [join(escaped(folder), f"**/*.{suffix}") for suffix in sorted(suffixes)]


def _other_patterns(stem: str, layer: list[SourceFolder], tree: SourceTree) -> list[str]:
    """Return patterns for the SQL or the stylesheets in the layer's packages, if the spec is about those."""
    suffixes = [
        suffix for subject, some in _OTHER_SUFFIXES.items() if re.search(subject, stem.lower()) for suffix in some
    ]
    files = [path for path in tree.files if suffix_of(path) in suffixes]
    roots = roots_of(layer, tree)
    if any(folder.package == tree.root for folder in layer):
        # In the root's package, they may have a folder of their own, such as `migrations/`.
        roots = [tree.root]
    return [pattern for root in roots for pattern in _patterns_below(root, files)]


def _for_feature(stem: str, text: str, layer: list[SourceFolder], tree: SourceTree) -> Proposal:
    """Return the folders that are named like the spec, with those of the files that its text names."""
    source = [path for folder in tree.folders if not folder.is_tests_or_scripts for path in folder.files]
    in_layer = [path for folder in layer for path in folder.files]
    words = {word for word in words_of(stem) if not _GENERAL_WORD.fullmatch(word)}
    namesakes = {
        folder for folder in folders_of(in_layer or source) if set(words_of(basename(folder)) or [""]) <= words
    }
    if not namesakes:
        return Proposal([], "no folder is named like its subject")
    named = {path for files in tree.named_in(text) if len(files) == 1 for path in files}
    folders = _outermost(namesakes | {dirname(path) for path in named.intersection(source)})
    inside = [path for path in source if any(is_within(path, folder) for folder in folders)]
    if len(folders) > _MOST_FOLDERS or len(inside) > _LARGEST_SHARE * len(in_layer or source):
        return Proposal([], "its subject is spread over much of the source")
    # A folder may share a word with the spec by chance, so most of the code that the spec speaks of must be there.
    identifiers = set(_IDENTIFIER.findall(text))
    confirmed = len(identifiers & tree.words_in(inside)) + len(named.intersection(inside))
    if confirmed <= _CONFIRMED_SHARE * (len(identifiers) + len(named.intersection(source))):
        return Proposal([], "the folders that are named like its subject have little of the code that it names")
    patterns = [pattern for folder in folders for pattern in _patterns_below(folder, inside)]
    # In Rust and Ruby, a module's own file stands beside its folder.
    patterns += [escaped(path) for path in source if path.rpartition(".")[0] in folders]
    return Proposal(patterns, f"its name or its text names {', '.join(map(shown, folders))}")
