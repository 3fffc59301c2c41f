"""Whether the tool that owns a rule's format reads the same patterns from it as we do.

We read much that those tools drop. Only for a portable rule may a host be trusted to load it by itself.
"""

from __future__ import annotations

import codecs
import re

from rulecue.rules.formats import NO_YAML, REPAIRED_YAML

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.rules.parse.frontmatter import Document
    from rulecue.rules.parse.scope import Scope
    from rulecue.rules.parse.source import Source

_BARE_VALUE = r"""(?m)^([\w-]+: +)([^\s"'\[|>#].*)$"""


def judge(source: Source, scope: Scope, data: bytes, document: Document) -> tuple[bool, bool]:
    """Whether the rule is portable, and whether it is so without the host's repair of its YAML."""
    format = source.format
    if not scope.patterns or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return False, False
    if source.is_note or (scope.by_folder and format.native != NO_YAML and not scope.is_borrowed):
        return True, True
    excludes = [pattern.excludes for pattern in scope.patterns]
    if format.native == NO_YAML or scope.problems or scope.is_borrowed or excludes != sorted(excludes):
        return False, False
    if document.regular is None or not source.file.endswith(format.suffixes):
        return False, False
    value = _yaml_value(document.regular, format.keys[0])
    repaired = value is None and format.native == REPAIRED_YAML
    if repaired:
        import json

        value = _yaml_value(
            re.sub(_BARE_VALUE, lambda line: line[1] + json.dumps(line[2]), document.regular), format.keys[0]
        )
    items = value if isinstance(value, list) else [value]
    portable = all(isinstance(item, str) and not re.search(r"[;，\n`“‘]| #|^\[", item) for item in items)
    return portable, portable and not repaired


def _yaml_value(frontmatter: str, key: str) -> object:
    import yaml

    try:
        return yaml.load(frontmatter, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))[key]
    except (yaml.YAMLError, RecursionError, KeyError, TypeError):
        return None
