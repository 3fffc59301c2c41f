"""The tree that a command line parses into."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeAlias

    # A kind, its text or its commands, and whether it is quoted.
    Part: TypeAlias = tuple[str, "str | Node", bool]
    Word: TypeAlias = list[Part]

# Parts of a word.
LITERAL, VARIABLE, SUBSTITUTION, PROCESS = "literal", "variable", "substitution", "process"
# Stands for text that cannot be known without running the command. No path can hold it.
UNKNOWN = "\0"

# Kinds of node, and what their children are.
SIMPLE = "simple"  # none
SEQUENCE = "sequence"  # commands, in order
CHAIN = "chain"  # pipelines; `name` has a "&" or "|" for each && or || between them
NOT = "not"  # one pipeline
PIPELINE = "pipeline"  # commands
SUBSHELL = "subshell"  # one command
IF = "if"  # condition, body, condition, body, and at last perhaps an else
CASE = "case"  # one body for each arm
FOR = "for"  # the body; `name` is the variable and `words` its values
WHILE = "while"  # condition, body
FUNCTION = "function"  # the body; `name` is the function's


class Unparsable(Exception):
    pass


class Redirect:
    def __init__(self, descriptor: str, operator: str, target: Word) -> None:
        self.descriptor = descriptor
        self.operator = operator
        # A here-document's text, once it has been read.
        self.target = target


class Node:
    def __init__(self, kind: str, *children: Node, name: str = "") -> None:
        self.kind = kind
        self.children = list(children)
        self.name = name
        self.words: list[Word] = []
        self.redirects: list[Redirect] = []
