"""Finds the rules that nothing used, and the folders whose edits no rule governs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Set
from functools import cache
from typing import Any

from rulecue.commands.check.file_tree import FileTree
from rulecue.commands.shared import paths
from rulecue.commands.shared.counting import families
from rulecue.commands.shared.terminal import say, say_heading, say_some
from rulecue.commands.shared.workspace import Workspace
from rulecue.core.text import count
from rulecue.rules.globs import best_match, fold
from rulecue.rules.model import Rule


def unused_rules(workspace: Workspace, used: Set[str]) -> tuple[list[str], list[str]]:
    """Return two lists of the rules with no copy in `used`: those that match a file, and those that match none."""
    unused = [copies for copies in families(workspace) if used.isdisjoint(rule.path for rule in copies)]
    tree = FileTree(workspace.files if unused else [])
    usable = {copies[0].path for copies in unused if any(_can_be_used(rule, tree) for rule in copies)}
    return sorted(usable), sorted({copies[0].path for copies in unused} - usable)


def say_unused(usable: list[str], verdict: str, match_nothing: list[str]) -> None:
    if usable:
        say_heading(f"{count(len(usable), 'rule')} {verdict}")
        say_some(usable)
    if match_nothing:
        say_heading(f"{count(len(match_nothing), 'rule')} with no matching file in the project")
        say_some(match_nothing)
        say(("  `rulecue check` says how to correct the patterns.", "dim"))


def _can_be_used(rule: Rule, tree: FileTree) -> bool:
    return bool(rule.directives and rule.directives.commands) or governs_any(rule, tree)


def governs_any(rule: Rule, tree: FileTree) -> bool:
    """Return whether a rule governs any file other than its own."""
    own = fold(rule.path.removeprefix(rule.prefix)).split("/")
    including = [pattern for pattern in rule.patterns if not pattern.excludes]
    matched = (names for pattern in including for names in tree.matching(pattern, rule.prefix))
    return any(names != own and best_match(rule.patterns, names) for names in matched)


def folders_with_no_rule(workspace: Workspace, edits: Counter[str]) -> list[dict[str, Any]]:
    """Sum the edits of files with no rule by folder: the outermost that has no rule at all, or else the file's own."""

    @cache
    def has_rules(folder: str) -> bool:
        return any(workspace.library.hits([workspace.absolute(path)]) for path in workspace.files_below(f"{folder}/"))

    # A file that is gone needs no rule, and neither does a rule.
    wanted = set(workspace.files) - {rule.path for rule in workspace.rules}
    by_folder: dict[str, list[int]] = {}
    for path in wanted.intersection(edits):
        below_root = reversed([folder for folder in paths.ancestors(path) if folder])
        bare = next((folder for folder in below_root if not has_rules(folder)), paths.parent(path))
        by_folder.setdefault(bare, []).append(edits[path])
    ranked = sorted(by_folder.items(), key=lambda item: (-sum(item[1]), item[0]))
    return [{"path": paths.shown(folder), "edits": sum(counts), "files": len(counts)} for folder, counts in ranked]
