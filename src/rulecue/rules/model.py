"""Defines the records that describe a rule: its patterns, its directives and what the index knows of its file."""

from collections.abc import Sequence

from rulecue.core.problems import ERROR, Problem
from rulecue.core.records import Record

# These three are plain values and not records, because one event may match thousands of them.
# A segment matches one name of a path. A string is a literal name, a tuple has the literals around each `*`, and a
# list has one regular expression. None is `**`.
Segment = str | tuple[str, ...] | list[str] | None
# (has wildcards, -literal segments, wildcards, -literal characters), so that a narrower glob sorts first.
Rank = tuple[int, int, int, int]
Glob = tuple[Rank, list[Segment]]

MAX_RULE_BYTES = 2 << 20
# Where a rule comes from. A worktree that lacks an ignored rule folder uses the main checkout's.
PROJECT, PERSONAL, MAIN_CHECKOUT = "project", "personal", "main-checkout"
# Where a rule's link leads. TEXT is one that git checked out as a file with the target's name in it.
INSIDE, OUTSIDE, TEXT = "inside", "outside", "text"


class Pattern(Record):
    """One pattern of a rule, as it is written and as it is matched."""

    written: str
    line: int
    excludes: bool
    # Whether every host's own matcher reads it as we do.
    portable: bool
    # Its brace expansions, the narrowest first.
    globs: list[Glob]


class Expression(Record):
    """A regular expression of a directive, as it is written."""

    source: str
    line: int


class Example(Record):
    """A line that a check must catch, or must let pass."""

    text: str
    line: int
    # True for `bad`, false for `good`.
    caught: bool


class Check(Record):
    """A sentence of a rule, with the directives that test a change against it."""

    line: int
    # The author's words that the check stands after.
    sentence: str
    forbid: tuple[Expression, ...] = ()
    # Patterns start where the rule's own do.
    frozen: tuple[Pattern, ...] = ()
    require: tuple[Expression, ...] = ()
    also: tuple[Pattern, ...] = ()
    # ERROR or WARNING.
    level: str = ERROR
    # The `in` key. Empty means all the rule's files.
    within: tuple[Pattern, ...] = ()
    unless: tuple[Expression, ...] = ()
    examples: tuple[Example, ...] = ()


class Directives(Record):
    """What the `<!-- rulecue: ... -->` comments of one rule say."""

    # The rule is sent only if the file or the text written matches one of these.
    when: tuple[Expression, ...] = ()
    # Each is the first words of a command, with single spaces.
    commands: tuple[str, ...] = ()
    first: bool = False
    ignore: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()


class Rule(Record):
    """One rule file or searched document, without its text. `Library.body` loads that."""

    # Absolute.
    file: str
    # From the project's root, with forward slashes. Outside the project it starts at `~`, or is absolute.
    path: str
    format: str
    # The path from the root to the project or sub-project that holds the rule. Its patterns start there.
    prefix: str = ""
    patterns: Sequence[Pattern] = ()
    # Why the rule is not delivered by path. Empty if it is.
    unscoped: str = ""
    # What the author can do to have it delivered, unless one of its problems says that.
    fix: str = ""
    description: str | None = None
    # Twelve hex digits of the file's SHA-256. Empty if it cannot be read.
    file_hash: str = ""
    # A hash of the body as it is sent.
    body_hash: str = ""
    # A hash of the body apart from its spacing, so that equal copies share it.
    content_id: str = ""
    # The body's length as sent, in UTF-16 units.
    size: int = 0
    # Past MAX_RULE_BYTES a rule is only named in an index.
    oversized: bool = False
    # The file's line number of the body's first line.
    body_line: int = 1
    # Whether the format's own tool reads the same patterns from it, and whether a strict YAML parser would.
    portable: bool = False
    valid_yaml: bool = False
    problems: Sequence[Problem] = ()
    # None for a rule that has none.
    directives: Directives | None = None
    # Patterns that cover every file which its checks may apply to.
    checked: Sequence[Pattern] = ()
    # The checkout whose files it governs, with a separator at its end.
    root: str = ""
    origin: str = PROJECT
    # Whether its own tool has it always on, and whether it governs its whole folder for that.
    always: bool = False
    by_folder: bool = False
    # The kind of link that it is reached through, and the real file with its text. Both are empty without a link.
    link: str = ""
    target: str = ""
    # The real files whose text is included in its body.
    included: Sequence[str] = ()
    # Where the body's lines come from: (line of the body from 1, path as shown, line of that file). A new entry starts
    # wherever the next line of the body is not the next line of the same file.
    origins: Sequence[tuple[int, str, int]] = ()
    # Whether it has no patterns and is searched for what a change needs, by the `search` setting.
    is_searched: bool = False

    def origin_of(self, body_line: int) -> tuple[str, int]:
        """Return the path and the line that a line of the body, counted from 1, was taken from."""
        for start, path, line in reversed(self.origins):
            if start <= body_line:
                return path, line + body_line - start
        return self.path, self.body_line + body_line - 1

    @property
    def is_active(self) -> bool:
        """Return whether a file or a command can bring this rule to an agent. A searched document is not active."""
        return bool(self.patterns or (self.directives and self.directives.commands))
