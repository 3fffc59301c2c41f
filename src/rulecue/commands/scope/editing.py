"""Adds `paths` to a spec's frontmatter, and leaves every other byte as it is."""

import codecs
import json
import re

from rulecue.core import text
from rulecue.rules.parse import frontmatter, pattern_lists
from rulecue.rules.parse.frontmatter import BadFrontmatter, Document

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_ENDING = re.compile(r"\r\n|\r|\n")
_BYTE_ORDERS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def with_paths(data: bytes, patterns: list[str]) -> bytes | None:
    """Return a file's bytes with these patterns added, or None if its frontmatter is too unusual to change safely."""
    # These codecs keep a byte-order mark as a character, so it is written back.
    codec = _BYTE_ORDERS.get(data[:2], "utf-8")
    content = data.decode(codec)
    rest = content.lstrip("\ufeff")
    mark = content.removesuffix(rest)
    ending = found[0] if (found := _ENDING.search(rest)) else "\n"
    document = frontmatter.parse(text.decode(data))
    lines = _with_key(_LINE.findall(rest), document, patterns, ending)
    changed = (mark + "".join(lines)).encode(codec)
    return changed if _reads_back(changed, document, patterns) else None


def _with_key(lines: list[str], document: Document, patterns: list[str], ending: str) -> list[str]:
    """Put the `paths` key in place of an empty one, after the last key, or in new frontmatter."""

    def key(margin: str, comment: str = "") -> list[str]:
        items = [f"{margin}  - {json.dumps(pattern, ensure_ascii=False)}{ending}" for pattern in patterns]
        return [f"{margin}paths:{comment}{ending}", *items]

    if unfilled := document.named("paths"):
        at = unfilled[0].line - 1
        comment = re.search(r"[ \t]+#[^\r\n]*", lines[at])
        return [*lines[:at], *key(_margin(lines[at]), comment[0] if comment else ""), *lines[at + 1 :]]
    if document.fields:
        last = document.fields[-1]
        end, _ = last.lines[-1]
        return [*lines[:end], *key(_margin(lines[last.line - 1])), *lines[end:]]
    before_body = lines[: document.body_line - 1]
    if fences := [at for at, line in enumerate(before_body) if line.strip().startswith("---")]:
        # The file has frontmatter with nothing in it.
        return [*lines[: fences[-1]], *key(""), *lines[fences[-1] :]]
    return [f"---{ending}", *key(""), f"---{ending}", *lines]


def _margin(line: str) -> str:
    return line.removesuffix(line.lstrip())


def _reads_back(changed: bytes, before: Document, patterns: list[str]) -> bool:
    """Return whether the changed file has the same body as before, and exactly these patterns."""
    try:
        after = frontmatter.parse(text.decode(changed))
        read = [pattern for field in after.named("paths") for _, pattern in pattern_lists.read(field)]
    except BadFrontmatter:
        return False
    return after.body == before.body and read == patterns
