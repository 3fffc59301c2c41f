"""Finds the governed files that changed since a moment. In a project too large for its time, the likeliest go first."""

from __future__ import annotations

from rulecue.checks import sweep
from rulecue.checks import tree as trees
from rulecue.core.records import Record
from rulecue.system import cache, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.checks.reach import Reach
    from rulecue.checks.tree import Tree

MAX_FILES = 2000


class Look(Record):
    # From the root.
    paths: list[str]
    # Files that the look before this one did not see, and files that only it saw.
    new: set[str]
    gone: list[str]
    # Whether every governed file was asked about, and every changed one is named.
    is_complete: bool


def changed_since(root: str, moment_ns: int, reach: Reach) -> Look:
    tree = current_tree(root, reach)
    paths, is_complete = sweep.changed_since(root, _likely_first(tree, moment_ns), moment_ns)
    # Past the limit, a build's output is the likeliest cause, and it lies deeper than the sources.
    kept = sorted(paths, key=lambda path: (path.count("/"), path))[:MAX_FILES]
    is_complete = is_complete and tree.is_complete and len(kept) == len(paths)
    return Look(sorted(kept), set(tree.new_files), tree.gone_files[:MAX_FILES], is_complete)


def current_tree(root: str, reach: Reach) -> Tree:
    listings, was_complete = cache.load(_stored_at("tree", root)) or ({}, False)
    tree = trees.refresh(root, listings, reach)
    if tree.has_changed or tree.is_complete != was_complete:
        cache.save(_stored_at("tree", root), (tree.listings, tree.is_complete))
        inner = [folder for folder, (*_, may_hold_rules) in tree.listings.items() if folder and may_hold_rules]
        cache.save(_stored_at("sub-projects", root), inner)
    # A folder that went unchecked may have had its new names for long.
    return tree if tree.is_complete and was_complete else tree.replace(new_files=[])


def sub_projects(root: str) -> list[str] | None:
    """The folders below the root that may hold rules, as the last look saw them. None before the first."""
    found: list[str] | None = cache.load(_stored_at("sub-projects", root))
    return found


def _stored_at(kind: str, root: str) -> str:
    return state.folder(state.INDEXES, state.short_hash(f"{kind}\0{root}"))


def _likely_first(tree: Tree, moment_ns: int) -> list[sweep.Batch]:
    """Folders whose names changed, then small ones before large."""

    def order(folder: str) -> tuple[bool, int]:
        changed, names, _, _ = tree.listings[folder]
        return abs(changed) < moment_ns, len(names)

    batches = []
    for folder in sorted(tree.endings, key=order):
        (_, names, _, _), endings = tree.listings[folder], tree.endings[folder]
        if "" not in endings:
            names = "\0".join([name for name in names.split("\0") if name.endswith(endings)])
        if names:
            batches.append((folder, names))
    return batches
