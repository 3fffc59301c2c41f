"""A first look at a rule file, at a tenth of the cost of reading it.

An index needs only to know which paths may lead to a rule. Where the frontmatter is so plain that nothing can be wrong
with it, and the body has no directive, its keywords say that, and the rule is read when a path first leads to it.
"""

from __future__ import annotations

import re

from rulecue.core import text
from rulecue.rules import keywords
from rulecue.rules.formats import FORMATS
from rulecue.rules.globs import expand_plain_braces, fold
from rulecue.rules.model import MAX_RULE_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.rules.formats import Format
    from rulecue.rules.parse.source import Source

_MAX_FRONTMATTER = 2000
_PATTERN = r"!?+[\w./*@](?:[\w./*@()-]++|\{[\w.-]++(?:,[\w.-]++)++\})*+"
_PATTERNS = re.compile(_PATTERN)
# With each pattern as `x`, the ways to write them beside their key, and below it.
_BESIDE = re.compile(r"""(["']?)x(?:, ?x)*\1|\[ ?(["']?)x\2(?:, ?\2x\2)* ?\]""")
_BELOW = ("x", '"x"', "'x'")
# In lower case. Any other key that is one word says nothing of when a rule applies.
_TELLING_KEYS = {key.lower() for format in FORMATS.values() for key in format.keys}
_TELLING_KEYS |= {mode.key.lower() for format in FORMATS.values() for mode in format.modes} | {"excludeagent"}
# What may be a directive, or an include of a text that may have one, with the mark that a quick search finds it by.
_MAY_HAVE_DIRECTIVES = {
    "<!--": r"(?i)<!---?[\s>]*+(?:rulecue|[\w -]{5,9}:)",
    "@": r"@(?:\\ |[^\s@]){1,300}\.(?i:md|txt|markdown)"
    # A file with no suffix is taken for prose too.
    r"|@(?<![^\s(*，：（]@)(?:(?:[\w.~-]*+[/\\])++[\w-]++(?!\.\w)|[A-Z]{4}|[A-Z][a-z]+file)",
    "[[": r"#\[\[file:",
}


def keywords_of(source: Source) -> list[list[str]] | None:
    """The words of each of the rule's globs. None if it must be read to know them, or what is wrong with it."""
    if source.is_note or source.format.name == "document" or not source.file.endswith(source.format.suffixes):
        return None
    try:
        data = text.read_bytes(source.file, MAX_RULE_BYTES + 1)
        content = data.decode().removeprefix("\ufeff")
    except (text.Unreadable, UnicodeDecodeError):
        return None
    if len(data) > MAX_RULE_BYTES or "\0" in content:
        return None
    for mark, expression in _MAY_HAVE_DIRECTIVES.items():
        # A search for one character is many times quicker than one for several.
        if mark[0] in content and mark in content and re.search(expression, content):
            return None
    head, fence, body = content[:_MAX_FRONTMATTER].replace("\r\n", "\n").partition("\n---\n")
    start = body[:100].lstrip()[:3]
    # The body must start here, and not with a second block of frontmatter.
    if not (fence and head.startswith("---\n")) or "\r" in head or len(start) < 3 or start == "---":
        return None
    globs = []
    for pattern in _patterns(head.split("\n")[1:], source.format):
        expanded = expand_plain_braces(fold(pattern))
        if expanded is None or ".." in pattern or pattern.count("**") > 2 or pattern.lower() == "null":
            return None
        if not pattern.startswith("!"):
            globs += [keywords.of_glob(glob) for glob in expanded]
    return globs or None


def _patterns(lines: list[str], format: Format) -> list[str]:
    """None of them, unless every line is plain."""
    patterns: list[str] = []
    is_in_list, has_mode = False, False
    for line in lines:
        key, colon, value = line.partition(":")
        value = value.strip(" ")
        if is_in_list and line.lstrip(" ").startswith("- "):
            value = line.strip(" ")[2:]
            if _PATTERNS.sub("x", value) not in _BELOW:
                return []
            patterns += _PATTERNS.findall(value)
            continue
        is_in_list = key in format.keys and not value
        if key in format.keys and (not value or _BESIDE.fullmatch(_PATTERNS.sub("x", value))):
            patterns += _PATTERNS.findall(value)
        elif any(key == mode.key and value in mode.by_path for mode in format.modes):
            has_mode = True
        elif not (colon and key.isascii() and key.isalpha()) or key.lower() in _TELLING_KEYS:
            return []
    return patterns if has_mode or not format.needs_mode else []
