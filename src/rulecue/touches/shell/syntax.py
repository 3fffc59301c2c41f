"""The tree that a command line parses into."""

from __future__ import annotations

from rulecue.core.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import TypeAlias

    Word: TypeAlias = "list[Part]"

# Kinds of part.
LITERAL = "literal"
VARIABLE = "variable"  # `text` is the name, or all that is inside ${ }
SUBSTITUTION = "substitution"  # $(commands)
PROCESS = "process"  # <(commands)
ARRAY = "array"  # the (items) of an assignment
SUM = "sum"  # `text` is what is inside $(( ))

# Kinds of node, and what their children are.
SIMPLE = "simple"  # none
SEQUENCE = "sequence"  # commands, in order
CHAIN = "chain"  # pipelines, with `operators` between them
NOT = "not"  # one pipeline
PIPELINE = "pipeline"  # commands
SUBSHELL = "subshell"  # one command
IF = "if"  # condition, body, and perhaps an else; an elif is an IF in the else
CASE = "case"  # one body for each arm
TEST = "test"  # none; the `words` inside [[ ]]
ARITHMETIC = "arithmetic"  # none; `name` is the text inside (( ))
FOR = "for"  # the body; `name` is the variable and `words` its values
COUNT = "count"  # the body; `name` is the text inside the (( )) of a for
WHILE = "while"  # condition, body
FUNCTION = "function"  # the body; `name` is the function's


class Part(Record):
    """A piece of a word."""

    kind: str
    text: str = ""
    quoted: bool = False
    commands: Node | None = None
    items: Sequence[Word] = ()

    @property
    def is_bare(self) -> bool:
        """Whether `~`, braces and `=` can have their special meaning in it."""
        return self.kind == LITERAL and not self.quoted


class Redirect(Record):
    descriptor: str
    operator: str
    # For a here-document, its delimiter.
    target: Word
    # For a here-document, the place of its text in the scanner's `documents`. The text only follows the line's end.
    document: int | None = None


class Node(Record):
    kind: str
    children: Sequence[Node] = ()
    name: str = ""
    words: Sequence[Word] = ()
    redirects: Sequence[Redirect] = ()
    operators: Sequence[str] = ()
