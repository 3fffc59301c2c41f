"""Splits PowerShell code into statements, pipeline stages and words. Expressions are left as lists of words."""

from __future__ import annotations

import re

from rulecue.core.records import Record
from rulecue.touches.model import CannotFollow, WorkLimit

# The kinds of WordPiece.
BARE = "bare"  # Text without quotes.
QUOTED = "quoted"  # Text in single quotes, or an escaped character.
VARIABLE = "variable"  # `text` is the name, in lower case.
STRING = "string"  # Text in double quotes, made of `pieces`.
GROUP = "group"  # The `statements` in ( ), $( ) or @( ).
CALL = "call"  # The same for the arguments of a method.
BLOCK = "block"  # The same for { } and @{ }.

_VARIABLE = r"\$(?:\{([^}]+)\}|((?:\w+:(?=\w))?\w+|[$?^]))"
_ESCAPES = {"0": "\0", "a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}


class WordPiece(Record):
    """A piece of a word: plain text, quoted text, a variable or nested statements."""

    kind: str
    text: str = ""
    pieces: tuple[WordPiece, ...] = ()
    statements: tuple[PowerShellStatement, ...] = ()


Word = list[WordPiece]


class PipelineStage(Record):
    """A command or an expression, between two pipes."""

    # Each argument is one word, or several with commas between them. A command's name is the first argument.
    arguments: list[list[Word]]
    # The operator and the target of each redirection.
    redirects: list[tuple[str, Word]]
    # Whether it starts with `&`, which runs a command whose name is in quotes or in a variable.
    is_invoked: bool


class PowerShellStatement(Record):
    """A pipeline, which may be assigned to a variable."""

    stages: list[PipelineStage]
    # The variable that the statement is assigned to, and the operator, such as `=` or `+=`.
    variable: str
    operator: str
    follows_failure: bool


class PowerShellParser:
    """Parses PowerShell code, and raises CannotFollow where quotes or brackets are not closed."""

    def __init__(self, text: str, tokens: WorkLimit) -> None:
        self._text = text
        self._at = 0
        self._tokens = tokens

    def statements(self, closer: str = "") -> tuple[PowerShellStatement, ...]:
        """Parse statements up to `closer`, which is taken too, or up to the end if it is empty."""
        found: list[PowerShellStatement] = []
        while True:
            self._skip_blanks(r"[\s;]|&&")
            if self._text[self._at : self._at + 1] == closer:
                self._at += len(closer)
                return tuple(found)
            follows_failure = bool(self._match(r"\|\|\s*"))
            variable = operator = ""
            if assignment := self._match(rf"(?:\[[\w.\[\]]+\] *)?{_VARIABLE}[ \t]*([-+*/]?=)\s*"):
                variable, operator = _variable_name(assignment), assignment[3]
            stages = [self._stage()]
            while self._match(r"\s*\|(?!\|)"):
                self._skip_blanks(r"\s")
                stages.append(self._stage())
            found.append(PowerShellStatement(stages, variable, operator, follows_failure))

    def _match(self, pattern: str) -> re.Match[str] | None:
        """Take the text that matches a pattern here, if any does."""
        self._tokens.spend()
        found = re.compile(pattern, re.DOTALL).match(self._text, self._at)
        if found:
            self._at = found.end()
        return found

    def _skip_blanks(self, blank: str = r"[ \t]") -> None:
        self._match(rf"(?:{blank}|`\n|<#.*?#>|#[^\n]*)*")

    def _stage(self) -> PipelineStage:
        stage = PipelineStage([], [], is_invoked=bool(self._match("&")))
        while True:
            self._skip_blanks(r"[ \t]|[1-6*]>&[12]")
            if redirect := self._match(r"([1-6*]?>>?)[ \t]*"):
                stage.redirects.append((redirect[1], self._word()))
            elif stage.arguments and self._match(r"(?=[\n;|&)}])|\Z"):
                return stage
            elif stage.arguments and self._match(","):
                self._skip_blanks(r"\s")
                stage.arguments[-1].append(self._word())
            elif parameter := self._match(r"(-[A-Za-z]\w*:)[ \t]*"):
                stage.arguments.append([[WordPiece(BARE, parameter[1])]])
            else:
                stage.arguments.append([self._word()])

    def _word(self) -> Word:
        """Parse the pieces that follow one another without a blank."""
        if self._match(r"@?\{"):
            return [WordPiece(BLOCK, statements=self.statements("}"))]
        word = [WordPiece(GROUP, statements=self.statements(")"))] if self._match(r"@?\(") else []
        while piece := self._string() or self._expansion() or self._bare_text(word):
            word.append(piece)
            if piece.kind == BARE and re.search(r"(\.|::)\w+$", piece.text) and self._match(r"\("):
                word.append(WordPiece(CALL, statements=self.statements(")")))
        if not word:
            raise CannotFollow
        return word

    def _bare_text(self, word: Word) -> WordPiece | None:
        # `>` redirects after a string or a variable, but it is an ordinary character inside a bare word.
        ends = "" if word and word[-1].kind == BARE else ">"
        if found := self._match(rf"""(?![<{ends}])(?:\$|[^\s;|&(){{}},'"`$]+)"""):
            return WordPiece(BARE, found[0])
        return None

    def _string(self) -> WordPiece | None:
        if found := self._match(r"""@(['"])[ \t]*(?=\n)(.*?)\n\1@"""):
            text = found[2].removeprefix("\n")
            if found[1] == "'":
                return WordPiece(QUOTED, text)
            return PowerShellParser(text, self._tokens)._interpolated(text="[^`$]+|[$]", end=r"\Z")
        if found := self._match(r"'((?:[^']|'')*+)'"):
            return WordPiece(QUOTED, found[1].replace("''", "'"))
        if self._match('"'):
            return self._interpolated(text='[^`$"]+|[$]|"(")', end='"(?!")')
        return None

    def _interpolated(self, text: str, end: str) -> WordPiece:
        """Parse a string that has variables in it, given the patterns for its plain text and for its end."""
        pieces = []
        while not self._match(end):
            if piece := self._expansion():
                pieces.append(piece)
            elif plain := self._match(text):
                pieces.append(WordPiece(QUOTED, plain[plain.lastindex or 0]))
            elif self._match("`\n"):
                pieces.append(WordPiece(QUOTED, "\n"))
            else:
                raise CannotFollow
        return WordPiece(STRING, pieces=tuple(pieces))

    def _expansion(self) -> WordPiece | None:
        if self._match(r"\$\("):
            return WordPiece(GROUP, statements=self.statements(")"))
        if found := self._match(_VARIABLE):
            return WordPiece(VARIABLE, _variable_name(found))
        if found := self._match(r"`u\{([0-9a-fA-F]{1,5})\}"):
            return WordPiece(QUOTED, chr(int(found[1], 16)))
        if found := self._match(r"`([^\n])"):
            return WordPiece(QUOTED, _ESCAPES.get(found[1], found[1]))
        return None


def _variable_name(found: re.Match[str]) -> str:
    return re.sub(r"^(global|script|local|private):", "", (found[1] or found[2]).lower())
