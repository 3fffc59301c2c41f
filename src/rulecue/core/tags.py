"""The tags that the model reads, and the escaping that keeps users' text inside them."""

from __future__ import annotations

from rulecue.core.text import one_line


def as_text(text: str) -> str:
    """Disarm our own tags. Everything else goes out as written."""
    if "spec-" not in text.lower():
        return text

    import re

    return re.sub(r"(?i)<(?=\s*+/?\s*+spec-(?:context|ticket|index|finding))", "&lt;", text)


def attribute(value: str) -> str:
    return one_line(value).replace("&", "&amp;").replace('"', "&quot;").replace("<", "&lt;").replace(">", "&gt;")


def wrap(tag: str, file: str, spec: str, sha: str, inside: str) -> str:
    return f'<{tag} file="{attribute(file)}" spec="{attribute(spec)}" sha256="{sha}">\n{inside}\n</{tag}>'


def inline(text: str) -> str:
    """A path or a description inside one of our own lines."""
    return as_text(one_line(text))
