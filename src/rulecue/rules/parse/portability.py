"""Judges whether the tool that owns a rule's format reads the same patterns and text from it as we do.

We read much that those tools drop. Only for such a portable rule may a host be trusted to load it by itself.
"""

from __future__ import annotations

import codecs
import json
import re

from rulecue.rules.formats import NO_YAML, REPAIRED_YAML
from rulecue.rules.model import MAIN_CHECKOUT, OUTSIDE, TEXT
from rulecue.rules.parse.source import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.rules.model import Rule
    from rulecue.rules.parse.frontmatter import Document, RuleFile
    from rulecue.rules.parse.includes import Expanded
    from rulecue.rules.parse.scope import Scope
    from rulecue.rules.parse.source import RuleSource

_BARE_VALUE = r"""(?m)^([\w-]+: +)([^\s"'\[|>#].*)$"""


def judge(source: RuleSource, scope: Scope, rule: Rule, file: RuleFile, expanded: Expanded) -> tuple[bool, bool]:
    """Return whether a rule is portable, and whether it is so for a host that has no includes and repairs no YAML."""
    is_out_of_reach = rule.link in (OUTSIDE, TEXT) or source.origin == MAIN_CHECKOUT
    is_utf16 = file.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if is_out_of_reach or is_utf16 or not scope.patterns or not file.document.body:
        return False, False
    portable, valid_yaml = _judge_frontmatter(source, scope, file.document)
    if expanded.files:
        stays_inside = all(is_inside(each, source.site.root) for each in expanded.files)
        return portable and expanded.is_portable and stays_inside, False
    return portable, valid_yaml


def _judge_frontmatter(source: RuleSource, scope: Scope, document: Document) -> tuple[bool, bool]:
    format = source.format
    if source.is_note or (scope.by_folder and format.native != NO_YAML and not scope.is_borrowed):
        return True, True
    excludes = [pattern.excludes for pattern in scope.patterns]
    if format.native == NO_YAML or scope.problems or scope.is_borrowed or excludes != sorted(excludes):
        return False, False
    if document.regular is None or not source.file.endswith(format.suffixes):
        return False, False
    value = _yaml_value(document.regular, format.keys[0])
    is_repaired = value is None and format.native == REPAIRED_YAML
    if is_repaired:
        quoted = re.sub(_BARE_VALUE, lambda line: line[1] + json.dumps(line[2]), document.regular)
        value = _yaml_value(quoted, format.keys[0])
    items = value if isinstance(value, list) else [value]
    portable = all(isinstance(item, str) and not re.search(r"[;，\n`“‘]| #|^\[", item) for item in items)
    return portable, portable and not is_repaired


def _yaml_value(frontmatter: str, key: str) -> object:
    """Return a key's value as a strict YAML parser reads it, or None if that fails."""
    import yaml

    try:
        return yaml.load(frontmatter, Loader=yaml.BaseLoader)[key]
    except (yaml.YAMLError, RecursionError, KeyError, TypeError):
        return None
