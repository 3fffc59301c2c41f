"""The paths that a rule's text names, and which of them are gone."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from rulecue.reports.file_tree import FileTree
from rulecue.rules.parse import blocks
from rulecue.rules.parse.frontmatter import Document

_CODE_LINK_OR_WORD = re.compile(
    r"`([^`]{1,300})`|\]\(([^)\s]{3,300})\)|(?<![^\s(])([\w.-]+(?:/[\w.-]+)+\.[a-z]\w{0,5})\b(?![/*<{])"
)
_PATH = re.compile(r"(?:\.{1,2}/)*[\w@.()\[\]+-]+(?:/[\w@.()\[\]+-]+)+/?")
_PLACEHOLDER = re.compile(
    r"\.\.\.|\][^/\]]|(?:^|[/_.-])(?:foo|bar|baz|xxx?|my|your|example|name|feature)(?:$|[/_.-])", re.IGNORECASE
)
_SENTENCE_END = re.compile(r"(?<!e\.g)\.\s|。")
# A sentence with such a word is telling history, making up an example, or naming what does not exist yet.
_NOT_A_CLAIM = re.compile(
    r"\b(?:e\.g|for example|such as|deleted|removed|retired|renamed|moved|former(?:ly)?|used to|was|were|gone|no longer"
    r"|there is no|not exist|creates?|created|generates?|planned|would|optional)\b|例如|比如|已删除|曾经",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Named:
    line: int
    path: str
    # Whether the passage speaks of it as something that exists.
    claimed: bool


def named_paths(document: Document) -> Iterator[Named]:
    lines = document.body.split("\n")
    for block in blocks.scan(lines):
        passage = "\n".join(lines[block.start : block.end])
        if block.kind == blocks.CODE or "/" not in passage:
            continue
        for found in _CODE_LINK_OR_WORD.finditer(passage):
            path = re.split(r"#|::|:\d", found[1] or found[2] or found[3])[0]
            if _PATH.fullmatch(path):
                before = _SENTENCE_END.split(passage[max(0, found.start() - 300) : found.start()])[-1]
                after = _SENTENCE_END.split(passage[found.end() : found.end() + 300])[0]
                doubted = _NOT_A_CLAIM.search(re.sub(r"`[^`]*`", "", f"{before} {after}")) and not found[2]
                line = document.body_line + block.start + passage.count("\n", 0, found.start())
                yield Named(line, path, not doubted and not _PLACEHOLDER.search(path))


def candidates(path: str, rule_path: str, prefix: str) -> list[str]:
    """Authors write paths from the root, from their sub-project, or from the rule's own folder."""
    bases = dict.fromkeys(("", prefix, posixpath.dirname(rule_path)))
    joined = (posixpath.normpath(posixpath.join(base, path)) for base in bases)
    return [each for each in joined if not each.startswith("..")]


def gone(named: Named, rule_path: str, prefix: str, tree: FileTree, root: str) -> str | None:
    """The missing path from the root, if it surely was meant as one of the project's own."""
    options = candidates(named.path, rule_path, prefix)
    if not named.claimed or any(tree.has(each) or os.path.lexists(os.path.join(root, each)) for each in options):
        return None
    tail = re.sub(r"^(?:\.{1,2}/)+", "", named.path).rstrip("/")
    is_file = bool(re.search(r"\w\.[a-z]\w{0,5}$", tail))
    # Without a suffix or a last slash it may be an import, a branch or a route.
    if not (is_file or named.path.endswith("/")) or tree.has_anywhere(tail):
        return None
    depth = tail.count("/")
    for option in options:
        # A path is about this project only if it starts in a real folder, and lacks at most its last one.
        parts = option.split("/")
        existing = max(len(parts) - depth, len(parts) - 1 - is_file)
        if depth and "/".join(parts[:existing]) in tree.children:
            return option
    return None
