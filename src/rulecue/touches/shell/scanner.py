"""Reads the words of a command line: quotes, expansions and here-documents.

It uses no regular expressions, since importing `re` takes longer than reading most commands.
"""

from __future__ import annotations

from rulecue.touches.programs import UNKNOWN, Budget, Unreadable
from rulecue.touches.reading import TextReader
from rulecue.touches.shell.syntax import ARRAY, LITERAL, PROCESS, SUBSTITUTION, SUM, VARIABLE, Node, Part, Redirect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.touches.shell.syntax import Word

ENDS_WORD = " \t\n;&|<>()"
_PIECE = 128
_EXPANDS = "\\$`"
_SPECIAL = ENDS_WORD + _EXPANDS + "'\""
_ONE_CHARACTER_NAMES = "0123456789@*#?$!-"


def _quoted_text(text: str) -> Part:
    return Part(LITERAL, text, quoted=True)


class Scanner(TextReader):
    def __init__(self, text: str, tokens: Budget, documents: list[Word]) -> None:
        super().__init__(text, tokens)
        # Shared with the scanners of nested texts.
        self.documents = documents
        # The here-documents whose texts start on the next line.
        self.awaited: list[Redirect] = []

    def commands(self, *closers: str) -> Node:
        """A word can hold commands, which the parser reads."""
        raise NotImplementedError

    def skip_blanks(self, *, newlines: bool = False) -> None:
        while True:
            self.tokens.spend()
            char = self.peek()
            if char in (" ", "\t"):
                self.at += 1
            elif char == "#":
                self.at = self._line_end()
            elif char == "\n" and newlines:
                self.end_line()
            elif not self.take("\\\n"):
                return

    def end_line(self) -> None:
        self.take("\n")
        awaited, self.awaited = self.awaited, []
        for redirect in awaited:
            if redirect.document is not None:
                self.documents[redirect.document] = self._document(redirect)

    def _take_until(self, special: str) -> str:
        """The text up to one of these characters, or to the end."""
        start = self.at
        # A piece at a time, so that looking for a character that never comes does not pass over all the text each time.
        while piece := self.peek(_PIECE):
            places = [piece.index(char) for char in special if char in piece]
            self.at += min(places, default=len(piece))
            if places:
                break
        return self.text[start : self.at]

    def _line_end(self) -> int:
        end = self.text.find("\n", self.at)
        return len(self.text) if end < 0 else end

    def _document(self, redirect: Redirect) -> Word:
        delimiter = "".join(f"${part.text}" if part.kind == VARIABLE else part.text for part in redirect.target)
        lines = []
        while self.at < len(self.text):
            line = self.text[self.at : self._line_end()]
            self.at = min(self.at + len(line) + 1, len(self.text))
            if redirect.operator == "<<-":
                line = line.lstrip("\t")
            if line == delimiter:
                break
            lines.append(line + "\n")
        text = "".join(lines)
        if any(part.quoted for part in redirect.target):
            return [_quoted_text(text)]
        try:
            return self._nested_scanner(text)._interpolated(closer="")
        except Unreadable:
            # The shell opens the command's files before it finds fault with this text.
            return [_quoted_text(text)]

    def _nested_scanner(self, text: str) -> Scanner:
        return type(self)(text, self.tokens, self.documents)

    def word(self) -> Word:
        """Empty where no word starts."""
        parts: Word = []
        while True:
            self.tokens.spend()
            plain = self._take_until(_SPECIAL)
            if plain:
                parts.append(Part(LITERAL, plain))
            if self.take("<(") or self.take(">("):
                parts.append(Part(PROCESS, quoted=True, commands=self._commands_in_parentheses()))
            elif plain.endswith("=") and self.take("("):
                parts.append(self._array())
            elif plain.endswith(("@", "!", "+", "*", "?")) and self.peek() == "(":
                # An extended glob.
                self.skip_balanced("(", ")")
                parts[-1] = Part(LITERAL, plain[:-1])
                parts.append(_quoted_text(UNKNOWN))
            elif self.peek() in ENDS_WORD:
                return parts
            elif not self.take("\\\n"):
                parts += self._quote_or_expansion()

    def _quote_or_expansion(self) -> Word:
        if self.take("'"):
            return [_quoted_text(self._until("'", escapes=False))]
        if self.take("$'"):
            from rulecue.touches.programs.escapes import unescape

            return [_quoted_text(unescape(self._until("'", escapes=True)))]
        if self.take('"') or self.take('$"'):
            return self._interpolated('"') or [_quoted_text("")]
        if self.take("\\"):
            escaped = self.peek()
            self.at += len(escaped)
            return [_quoted_text(escaped or "\\")]
        return [self._expansion(quoted=False)]

    def _array(self) -> Part:
        items: list[Word] = []
        while True:
            self.skip_blanks(newlines=True)
            if self.take(")"):
                return Part(ARRAY, items=items)
            items.append(self.word())
            if not items[-1]:
                raise Unreadable

    def _until(self, closer: str, *, escapes: bool) -> str:
        start = self.at
        while (end := self.text.find(closer, self.at)) >= 0:
            self.tokens.spend()
            passed, self.at = self.text[self.at : end], end + 1
            backslashes = len(passed) - len(passed.rstrip("\\"))
            if not escapes or backslashes % 2 == 0:
                return self.text[start:end]
        raise Unreadable

    def _interpolated(self, closer: str) -> Word:
        """The inside of double quotes or, with no `closer`, of a here-document."""
        parts: Word = []
        special = _EXPANDS + closer
        while True:
            self.tokens.spend()
            if plain := self._take_until(special):
                parts.append(_quoted_text(plain))
            if closer and self.take(closer):
                return parts
            if not self.peek():
                if closer:
                    raise Unreadable
                return parts
            if not self.take("\\"):
                parts.append(self._expansion(quoted=True))
            elif not self.take("\n"):
                # A backslash stays, unless it is there to escape a special character.
                escaped = self.peek() if self.peek() in special else ""
                self.at += len(escaped)
                parts.append(_quoted_text(escaped or "\\"))

    def _expansion(self, *, quoted: bool) -> Part:
        if self.take("`"):
            return self._backquoted(quoted=quoted)
        self.take("$")
        if self.peek(2) == "((":
            return Part(SUM, self.skip_balanced("(", ")").removeprefix("(").removesuffix(")"), quoted=True)
        if self.take("("):
            return Part(SUBSTITUTION, quoted=quoted, commands=self._commands_in_parentheses())
        if self.peek() == "{":
            return Part(VARIABLE, self.skip_balanced("{", "}"), quoted)
        name = self._variable_name()
        return Part(VARIABLE, name, quoted) if name else _quoted_text("$")

    def _variable_name(self) -> str:
        start = self.at
        if self.peek() and self.peek() in _ONE_CHARACTER_NAMES:
            self.at += 1
        else:
            while self.peek() == "_" or (self.peek().isalnum() and self.peek().isascii()):
                self.at += 1
        return self.text[start : self.at]

    def _backquoted(self, *, quoted: bool) -> Part:
        pieces = self._until("`", escapes=True).split("\\\\")
        code = "\\".join(piece.replace("\\$", "$").replace("\\`", "`") for piece in pieces)
        try:
            return Part(SUBSTITUTION, quoted=quoted, commands=self._nested_scanner(code).commands())
        except Unreadable:
            # bash reads this code only when it gets here, and goes on without it.
            return _quoted_text(UNKNOWN)

    def _commands_in_parentheses(self) -> Node:
        outer, self.awaited = self.awaited, []
        node = self.commands(")")
        self.awaited = outer
        if not self.take(")"):
            raise Unreadable
        return node

    def skip_balanced(self, opener: str, closer: str) -> str:
        """Pass a bracketed text that is not evaluated, and return its inside."""
        start, depth = self.at, 0
        while char := self.peek():
            self.tokens.spend()
            self.at += 2 if char == "\\" else 1
            if char in "'\"":
                self._until(char, escapes=char == '"')
            elif char == opener:
                depth += 1
            elif char == closer:
                depth -= 1
                if depth == 0:
                    return self.text[start + 1 : self.at - 1]
        raise Unreadable
