"""Reads PowerShell's strings, variables and bare words."""

from __future__ import annotations

import re

from rulecue.touches.powershell import syntax
from rulecue.touches.powershell.syntax import Node
from rulecue.touches.programs import Unreadable
from rulecue.touches.reading import TextReader

ENDS_WORD = " \t\n;|&(){},"
_BLANKS = re.compile(r"(?:[ \t]+|`\n|<#.*?#>|#[^\n]*)*", re.DOTALL)
_VARIABLE = re.compile(r"\$(?:\{([^}]+)\}|((?:\w+:(?=\w))?\w+|[$?^]))")
_ESCAPES = {"0": "\0", "a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}


class Scanner(TextReader):
    def statements(self, closer: str) -> Node:
        """A string can hold statements, which the parser reads."""
        raise NotImplementedError

    def expect(self, token: str) -> None:
        self.skip_blanks(newlines=True)
        if not self.take(token):
            raise Unreadable

    def is_at(self, pattern: str) -> bool:
        return bool(re.compile(pattern, re.IGNORECASE).match(self.text, self.at))

    def match(self, pattern: str) -> str:
        """Takes what matches here, in any letter case. Empty if nothing does."""
        found = re.compile(pattern, re.IGNORECASE).match(self.text, self.at)
        if not found:
            return ""
        self.at = found.end()
        return found[0]

    def skip_blanks(self, *, newlines: bool = False) -> None:
        while True:
            self.tokens.spend()
            if blanks := _BLANKS.match(self.text, self.at):
                self.at = blanks.end()
            if not (newlines and self.take("\n")):
                return

    def variable(self) -> Node | None:
        found = _VARIABLE.match(self.text, self.at)
        if not found:
            return None
        self.at = found.end()
        name = re.sub(r"^(global|script|local|private):", "", (found[1] or found[2]).lower())
        return Node(syntax.VARIABLE, text="_" if name == "psitem" else name)

    def string(self) -> Node | None:
        if opener := self.match(r"""@['"][ \t]*\n"""):
            return self._here_string(quote=opener[1])
        if self.peek() == "'":
            quoted = self.match(r"'(?:[^']|'')*+'")
            if not quoted:
                raise Unreadable
            return Node(syntax.TEXT, text=quoted[1:-1].replace("''", "'"))
        if self.take('"'):
            return self._double_quoted()
        return None

    def _here_string(self, quote: str) -> Node:
        # In an empty one, the line end after the opener is also the one before the closer.
        end = self.text.find(f"\n{quote}@", self.at - 1)
        if end < 0:
            raise Unreadable
        body = self.text[self.at : end]
        self.at = end + len(f"\n{quote}@")
        if quote == "'":
            return Node(syntax.TEXT, text=body)
        inner = type(self)(body, self.tokens)
        return Node(syntax.STRING, inner._parts(until=""))

    def _double_quoted(self) -> Node:
        parts = self._parts(until='"')
        while self.take('""'):
            parts += [Node(syntax.TEXT, text='"'), *self._parts(until='"')]
        if not self.take('"'):
            raise Unreadable
        return Node(syntax.STRING, parts)

    def bare_word(self) -> Node:
        """Quotes may open inside it, as in --message="a b"."""
        parts = self._parts(until=ENDS_WORD + "'\"")
        while self.peek() in ("'", '"') and (quoted := self.string()):
            parts += [quoted, *self._parts(until=ENDS_WORD + "'\"")]
        if not parts:
            raise Unreadable
        return Node(syntax.BARE_WORD, parts)

    def _parts(self, until: str) -> list[Node]:
        """Text, escapes and expansions, up to one of the characters of `until`."""
        parts = []
        while (char := self.peek()) and char not in until:
            self.tokens.spend()
            if self.take("`"):
                parts.append(Node(syntax.TEXT, text=self._escaped()))
            elif self.take("$("):
                parts.append(self.statements(")"))
            elif variable := self.variable():
                parts.append(variable)
            else:
                parts.append(Node(syntax.TEXT, text=self.match(rf"\$|[^`${re.escape(until)}]+")))
        return parts

    def _escaped(self) -> str:
        if code := self.match(r"u\{[0-9a-f]{1,5}\}"):
            return chr(int(code.strip("uU{}"), 16))
        char = self.peek()
        self.at += len(char)
        return _ESCAPES.get(char, char)
