"""What the index knows about one rule file."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rulecue.rules.globs import Pattern

MAX_RULE_BYTES = 2 << 20


class Rule:
    # Why the rule is not delivered by path. Empty if it is.
    unscoped = ""
    patterns: Sequence[Pattern] = ()
    description: str | None = None
    # Twelve hex digits of the file's SHA-256.
    sha = ""
    # Names the body exactly.
    digest = ""
    # Names the body apart from its spacing, so that copies share it.
    gist = ""
    # The body's length as sent, in UTF-16 units.
    size = 0
    # Past MAX_RULE_BYTES a rule is only named in an index.
    oversized = False
    # The file's line number of the body's first line.
    body_line = 1
    # Whether the format's own tool reads the same patterns, and whether any YAML parser would.
    portable = False
    valid_yaml = False
    # Problem fields, as tuples that the index can store.
    problems: Sequence[tuple[str, str, str, int, str, str]] = ()
    # The gists of the near copies of this rule, and its own.
    family: Sequence[str] = ()

    def __init__(self, file: str, path: str, format: str) -> None:
        # Absolute.
        self.file = file
        # From the project's root, with forward slashes.
        self.path = path
        self.format = format
