"""The tree that PowerShell code parses into."""

from __future__ import annotations

from rulecue.core.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# Kinds of expression, and what their children are.
TEXT = "text"  # none
NUMBER = "number"  # none
VARIABLE = "variable"  # none; `text` is its name
STRING = "string"  # the parts of a text in double quotes
BARE_WORD = "bare word"  # the same for an argument without quotes
LIST = "list"  # what stands between commas
ARRAY = "array"  # the statements of @( )
TABLE = "table"  # an ENTRY for each key of @{ }
ENTRY = "entry"  # the value; `text` is the key
BLOCK = "block"  # the body of { }
TYPE = "type"  # none; `text` is what is inside [ ]
UNARY = "unary"  # the operand; `text` is the operator, or the type of a cast
BINARY = "binary"  # two operands; `text` is the operator
MEMBER = "member"  # the owner; `text` is the member's name
METHOD = "method"  # the owner, and the arguments
INDEX = "index"  # the owner, and the index

# Kinds of statement, and of their parts.
SEQUENCE = "sequence"  # statements; also what ( ) and $( ) hold
ASSIGNMENT = "assignment"  # target, statement; `text` is the operator
CHAIN = "chain"  # two pipelines; `text` is && or ||
PIPELINE = "pipeline"  # commands, the first of which may be an expression
COMMAND = "command"  # its name, and its arguments
PARAMETER = "parameter"  # the value, if a colon joins one to it; `text` is its name
SPLAT = "splat"  # none; `text` is the name of a variable that holds arguments
REDIRECTED = "redirected"  # command, file; `text` is the operator
IF = "if"  # condition, body, and perhaps an else
FOREACH = "foreach"  # values, body; `text` is the variable
LOOP = "loop"  # the parts of a for, while or do
SWITCH = "switch"  # the subject, and a body for each arm
TRY = "try"  # the body, and the handlers; `finally` follows in a SEQUENCE
FUNCTION = "function"  # the body; `text` is its name
PARAMETERS = "parameters"  # an ENTRY for each name of param( ), with any default, or a FLAG
FLAG = "flag"  # none; `text` is the name of a [switch] parameter
LEAVE = "leave"  # what it returns, if anything; `text` is exit, return, throw, break or continue


class Node(Record):
    kind: str
    children: Sequence[Node] = ()
    text: str = ""
