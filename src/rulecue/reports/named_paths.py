"""The paths that a rule's text names, and which of them are gone."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from rulecue.reports.file_tree import FileTree
from rulecue.rules import blocks
from rulecue.rules.frontmatter import Document

_CODE_OR_LINK = re.compile(r"`([^`\s]{3,300})`|\]\(([^)\s]{3,300})\)")
_PATH = re.compile(r"(?:\.{1,2}/)*[\w@.()\[\]+-]+(?:/[\w@.()\[\]+-]+)+/?")
_PLACEHOLDER = re.compile(
    r"\.\.\.|(?:^|[/_.-])(?:foo|bar|baz|xxx?|x|my|your|some|example|name|path|new)(?:$|[/_.-])", re.I
)
# A passage that says so itself is telling history, giving an example, or naming what must not exist.
_NOT_A_CLAIM = re.compile(
    r"\b(?:e\.g|examples?|such as|like|delet\w*|remov\w*|retired?|renamed|moved|former\w*|old|legacy|used to|was|were"
    r"|gone|never|not|no|don't|create[sd]?|generate[sd]?|planned|future|will|would|if|optional|instead)\b"
    r"|例如|比如|删除|不要|禁止",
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
        claimed = not _NOT_A_CLAIM.search(re.sub(r"`[^`]*`", "", passage))
        for at in range(block.start, block.end):
            for code, link in _CODE_OR_LINK.findall(lines[at]):
                path = re.split(r"#|::|:\d", code or link)[0]
                if _PATH.fullmatch(path):
                    yield Named(
                        document.body_line + at, path, (claimed or bool(link)) and not _PLACEHOLDER.search(path)
                    )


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
        # Only a path that starts in a real folder is about this project.
        parts = option.split("/")
        if depth and "/".join(parts[: len(parts) - depth]) in tree.children:
            return option
    return None
