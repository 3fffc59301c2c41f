"""Proposes the patterns of one spec: its layer's source if it is general, or the folders of the feature it is about."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

from rulecue.commands.check.file_tree import escaped
from rulecue.commands.scope.source import SourceFolder, SourceTree
from rulecue.commands.shared.paths import folders_of, is_within, join, name_of, parent, shown, suffix_of, words_of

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
    # Empty where the spec is better left to `search`.
    patterns: list[str]
    # Why it gets these patterns, or none.
    reason: str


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
        beside = [
            each for each in tree.folders if each.is_tests_or_scripts and (each.package, each.language) in packages
        ]
    if beside:
        reason += ", with its tests and scripts"
    return Proposal(_patterns(layer + beside, tree) + _other_patterns(stem, layer, tree), reason)


def roots_of(folders: list[SourceFolder], tree: SourceTree) -> list[str]:
    """Return the folders' paths. A parent stands for its folders if there are several and none of them is left out."""
    languages = {folder.language for folder in folders}
    left_out = [each.path for each in tree.folders if each.language in languages and each not in folders]
    in_each_parent = Counter(parent(folder.path) for folder in folders)
    roots = set()
    for folder in folders:
        above = parent(folder.path)
        is_whole = in_each_parent[above] > 1 and not any(is_within(path, above) for path in left_out)
        roots.add(above if is_whole and above != tree.root and not folder.is_root else folder.path)
    return _outermost(roots - {tree.root}) + sorted(roots & {tree.root})


def _outermost(folders: set[str]) -> list[str]:
    return sorted(each for each in folders if not any(is_within(each, other) for other in folders - {each}))


def _patterns(folders: list[SourceFolder], tree: SourceTree) -> list[str]:
    """Return a pattern for each suffix in each root. They have no braces, so that Trellis's own hook reads them too."""
    files = [path for folder in folders for path in folder.files]
    if tree.root and len(folders) == len(tree.folders):
        return _patterns_below(tree.root, files)
    patterns = []
    for root in roots_of(folders, tree):
        if root == tree.root:
            suffixes = {suffix_of(path) for path in files if parent(path) == root}
            patterns += [join(escaped(root), f"*.{suffix}") for suffix in sorted(suffixes)]
        else:
            patterns += _patterns_below(root, files)
    return patterns


def _patterns_below(folder: str, files: list[str]) -> list[str]:
    suffixes = {suffix_of(path) for path in files if is_within(path, folder)}
    return [join(escaped(folder), f"**/*.{suffix}") for suffix in sorted(suffixes)]


def _other_patterns(stem: str, layer: list[SourceFolder], tree: SourceTree) -> list[str]:
    """Return patterns for the SQL or the stylesheets in the layer's packages, if the spec is about those."""
    suffixes = [each for subject, some in _OTHER_SUFFIXES.items() if re.search(subject, stem.lower()) for each in some]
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
    namesakes = {each for each in folders_of(in_layer or source) if set(words_of(name_of(each)) or [""]) <= words}
    if not namesakes:
        return Proposal([], "no folder is named like its subject")
    named = {path for files in tree.named_in(text).values() if len(files) == 1 for path in files}
    folders = _outermost(namesakes | {parent(path) for path in named.intersection(source)})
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
