"""Reads the words of a command line: quotes, expansions and here-documents."""

from __future__ import annotations

import re

from rulecue.touches.shell.syntax import LITERAL, PROCESS, SUBSTITUTION, UNKNOWN, VARIABLE, Node, Redirect, Unparsable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.touches.shell.syntax import Part, Word

ENDS_WORD = " \t\n;&|<>()"
# Bounds the work on any input, however long its here-documents and quoted texts are.
MAX_STEPS = 200_000
_SPECIAL = re.compile(r"""[ \t\n;&|<>()'"\\$`]""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}


def unescape(text: str) -> str:
    """Backslash escapes, as in $'...' and printf."""
    return re.sub(r"(?s)\\(.)", lambda found: _ESCAPES.get(found[1], UNKNOWN), text) if "\\" in text else text


class Scanner:
    def __init__(self, text: str, steps: list[int] | None = None) -> None:
        self.text = text
        self.at = 0
        # Shared with the scanners of nested texts.
        self.steps = steps or [0]
        self.heredocs: list[Redirect] = []

    def commands(self, *closers: str) -> Node:
        raise NotImplementedError

    def peek(self, length: int = 1) -> str:
        return self.text[self.at : self.at + length]

    def take(self, token: str) -> bool:
        found = self.text.startswith(token, self.at)
        self.at += len(token) * found
        return found

    def step(self) -> None:
        self.steps[0] += 1
        if self.steps[0] > MAX_STEPS:
            raise Unparsable

    def skip_blanks(self, *, newlines: bool = False) -> None:
        while True:
            self.step()
            char = self.peek()
            if char in (" ", "\t"):
                self.at += 1
            elif char == "#":
                self.at = self._line_end(self.at)
            elif char == "\n" and newlines:
                self.at += 1
                self._read_heredocs()
            elif not self.take("\\\n"):
                return

    def _line_end(self, start: int) -> int:
        end = self.text.find("\n", start)
        return len(self.text) if end < 0 else end

    def _read_heredocs(self) -> None:
        waiting, self.heredocs = self.heredocs, []
        for redirect in waiting:
            delimiter = "".join(("$" if kind == VARIABLE else "") + str(text) for kind, text, _ in redirect.target)
            lines = []
            while self.at < len(self.text):
                end = self._line_end(self.at)
                line = self.text[self.at : end]
                line = line.lstrip("\t") if redirect.operator == "<<-" else line
                self.at = min(end + 1, len(self.text))
                if line == delimiter:
                    break
                lines.append(line + "\n")
            quoted = any(part[2] for part in redirect.target)
            redirect.target = [(LITERAL, "".join(lines), True)]
            if not quoted:
                try:
                    redirect.target = type(self)("".join(lines), self.steps)._quoted("")
                except Unparsable:
                    # The shell opens the command's files before it finds fault with this text.
                    pass

    def word(self) -> Word:
        parts: Word = []
        while True:
            self.step()
            special = _SPECIAL.search(self.text, self.at)
            end = special.start() if special else len(self.text)
            if end > self.at:
                parts.append((LITERAL, self.text[self.at : end], False))
            self.at = end
            if self.take("<(") or self.take(">("):
                parts.append((PROCESS, self._nested(), True))
            elif self.peek() == "(" and parts and str(parts[-1][1])[-1:] in ("=", "@", "!", "+", "*", "?"):
                # An array, or an extended glob.
                self.skip_balanced("(", ")")
                parts.append((LITERAL, UNKNOWN, True))
            elif self.peek() in ENDS_WORD:
                return parts
            elif self.take("'"):
                parts.append((LITERAL, self._until("'", escapes=False), True))
            elif self.take("$'"):
                parts.append((LITERAL, unescape(self._until("'", escapes=True)), True))
            elif self.take('"') or self.take('$"'):
                parts += self._quoted('"')
            elif self.peek() != "\\":
                parts.append(self._expansion(quoted=False))
            elif not self.take("\\\n"):
                parts.append((LITERAL, self.peek(2)[-1], True))
                self.at = min(self.at + 2, len(self.text))

    def _until(self, close: str, *, escapes: bool) -> str:
        start = self.at
        while (end := self.text.find(close, self.at)) >= 0:
            self.step()
            passed, self.at = self.text[self.at : end], end + 1
            if not escapes or (len(passed) - len(passed.rstrip("\\"))) % 2 == 0:
                return self.text[start:end]
        raise Unparsable

    def _quoted(self, close: str) -> Word:
        """The inside of double quotes or, with no `close`, of a here-document."""
        parts: Word = []
        special = re.compile(r'["\\$`]')
        while found := special.search(self.text, self.at):
            self.step()
            parts.append((LITERAL, self.text[self.at : found.start()], True))
            self.at = found.start()
            if found[0] in "$`":
                parts.append(self._expansion(quoted=True))
            elif close and self.take(close):
                return parts
            elif not self.take("\\\n"):
                self.at += self.peek(2) in ("\\$", "\\`", "\\\\", "\\" + (close or "$"))
                parts.append((LITERAL, self.peek(), True))
                self.at += 1
        if close:
            raise Unparsable
        return [*parts, (LITERAL, self.text[self.at :], True)]

    def _expansion(self, *, quoted: bool) -> Part:
        if self.take("`"):
            inner = re.sub(r"\\([$`\\])", r"\1", self._until("`", escapes=True))
            return SUBSTITUTION, type(self)(inner, self.steps).commands(), quoted
        self.at += 1
        if self.peek(2) == "((":
            self.skip_balanced("(", ")")
            return LITERAL, UNKNOWN, True
        if self.take("("):
            return SUBSTITUTION, self._nested(), quoted
        if self.peek() == "{":
            return VARIABLE, self.skip_balanced("{", "}"), quoted
        if name := re.compile(r"[A-Za-z_][A-Za-z0-9_]*|[0-9@*#?$!-]").match(self.text, self.at):
            self.at = name.end()
            return VARIABLE, name[0], quoted
        return LITERAL, "$", True

    def _nested(self) -> Node:
        outer, self.heredocs = self.heredocs, []
        node = self.commands(")")
        self.heredocs = outer
        if not self.take(")"):
            raise Unparsable
        return node

    def skip_balanced(self, opener: str, closer: str) -> str:
        """Pass a bracketed text that is not evaluated, and return its inside."""
        start, depth = self.at, 0
        while char := self.peek():
            self.step()
            self.at += 1 + (char == "\\")
            if char in "'\"":
                self._until(char, escapes=char == '"')
            depth += (char == opener) - (char == closer)
            if depth == 0:
                return self.text[start + 1 : self.at - 1]
        raise Unparsable
