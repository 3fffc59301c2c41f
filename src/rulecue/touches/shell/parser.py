"""Parses a bash command line into a tree of commands and words."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from rulecue.core.records import Record
from rulecue.touches.model import UNKNOWN, CannotFollow, WorkLimit
from rulecue.touches.programs.printing import unescape

# The kinds of WordPart.
LITERAL = "literal"
VARIABLE = "variable"  # `text` is the name, or all that is inside ${ }.
SUBSTITUTION = "substitution"  # $(commands)
PROCESS = "process"  # <(commands)
ARRAY = "array"  # The (items) of an assignment.
ARITHMETIC = "arithmetic"  # $(( )), which is not evaluated. As a kind of node, `name` is the text inside (( )).

# The kinds of BashNode, and what their children are.
SIMPLE = "simple"  # It has only `words`.
SEQUENCE = "sequence"  # Commands, in order.
CHAIN = "chain"  # Pipelines, with `operators` between them.
NOT = "not"  # One pipeline.
PIPELINE = "pipeline"  # Commands.
SUBSHELL = "subshell"  # One command.
IF = "if"  # The condition, the body, and perhaps an else. An elif is an IF in the else.
CASE = "case"  # One body for each arm.
FOR = "for"  # The body. `name` is the variable, and `words` are its values.
WHILE = "while"  # The condition and the body.
FUNCTION = "function"  # The body. `name` is the function's name.

_ENDS_WORD = " \t\n;&|<>()"
_CLOSERS = ("then", "elif", "else", "fi", "do", "done", "esac", "}")
_ENDS_OF_ARM = (";;&", ";;", ";&")
_REDIRECTION = r"(\d*)(<<<|<<-|&>>|<<|>>|>\||>&|<&|<>|&>|[<>](?!\())"


class WordPart(Record):
    """A piece of a word: plain text, quoted text or an expansion."""

    kind: str
    text: str = ""
    quoted: bool = False
    commands: BashNode | None = None
    items: Sequence[Word] = ()

    @property
    def is_bare(self) -> bool:
        """Return whether this is unquoted text, in which `~`, braces, globs and `=` have their special meaning."""
        return self.kind == LITERAL and not self.quoted


Word = list[WordPart]


class BashRedirect(Record):
    """A redirection of a command's input or output, such as `2>> log` or a here-document."""

    descriptor: str
    operator: str
    # The file, or the delimiter of a here-document.
    target: Word
    # The text of a here-document. It starts on the next line, so the parser fills this list in later.
    document: Word


class BashNode(Record):
    """A simple or compound command."""

    kind: str
    children: Sequence[BashNode] = ()
    name: str = ""
    words: Sequence[Word] = ()
    redirects: Sequence[BashRedirect] = ()
    operators: Sequence[str] = ()


def _quoted(text: str) -> WordPart:
    return WordPart(LITERAL, text, quoted=True)


class BashParser:
    """A recursive-descent parser. It raises CannotFollow at a syntax error."""

    def __init__(self, text: str, tokens: WorkLimit) -> None:
        self._text = text
        self._at = 0
        self._tokens = tokens
        # These here-documents start on the next line.
        self._awaited: list[BashRedirect] = []

    def top_level(self) -> Iterator[BashNode]:
        """Yield commands a line at a time, because bash runs each line before it finds an error in the next."""
        self._skip_blanks(newlines=True)
        while self._peek():
            line = []
            while self._peek() not in ("", "\n"):
                line.append(self._statement())
                self._skip_blanks()
            self._skip_blanks(newlines=True)
            yield from line

    def _peek(self, length: int = 1) -> str:
        return self._text[self._at : self._at + length]

    def _take(self, token: str) -> bool:
        if not self._text.startswith(token, self._at):
            return False
        self._at += len(token)
        return True

    def _match(self, pattern: str) -> re.Match[str] | None:
        """Take the text that matches a pattern here, if any does."""
        self._tokens.spend()
        found = re.compile(pattern, re.DOTALL).match(self._text, self._at)
        if found:
            self._at = found.end()
        return found

    def _require(self, pattern: str) -> str:
        """Take the text that must match a pattern here, and return the pattern's first group."""
        if found := self._match(pattern):
            return found[1]
        raise CannotFollow

    def _is_at(self, token: str) -> bool:
        """Return whether an operator or a whole keyword comes next."""
        if not self._text.startswith(token, self._at):
            return False
        return token[0] in _ENDS_WORD or self._peek(len(token) + 1).removeprefix(token) in _ENDS_WORD

    def _keyword(self, token: str) -> bool:
        return self._is_at(token) and self._take(token)

    def _skip_blanks(self, *, newlines: bool = False) -> None:
        """Skip spaces and comments. With `newlines`, also skip line ends and read the here-documents after them."""
        while self._match(r"(?:[ \t]+|\\\n|#[^\n]*)*") and newlines and self._take("\n"):
            awaited, self._awaited = self._awaited, []
            for redirect in awaited:
                redirect.document.extend(self._document(redirect))

    def _commands(self, *closers: str) -> BashNode:
        """Parse commands up to one of `closers`, which is left unread, or up to the end if none is given."""
        statements: list[BashNode] = []
        while True:
            self._skip_blanks(newlines=True)
            if any(map(self._is_at, closers)) or not (closers or self._peek()):
                return BashNode(SEQUENCE, statements)
            statements.append(self._statement())

    def _block(self, closer: str) -> BashNode:
        node = self._commands(closer)
        self._take(closer)
        return node

    def _statement(self) -> BashNode:
        pipelines, operators = [self._pipeline()], []
        while (operator := self._peek(2)) in ("&&", "||"):
            self._take(operator)
            self._skip_blanks(newlines=True)
            operators.append(operator)
            pipelines.append(self._pipeline())
        node = BashNode(CHAIN, pipelines, operators=operators) if operators else pipelines[0]
        if self._take("&"):
            return BashNode(SUBSHELL, [node])
        if not self._peek(2).startswith(_ENDS_OF_ARM):
            self._take(";")
        return node

    def _pipeline(self) -> BashNode:
        if self._keyword("!"):
            self._skip_blanks()
            return BashNode(NOT, [self._pipeline()])
        if self._text.startswith(("time (", "time {", "time for ", "time while "), self._at):
            self._take("time ")
        commands = [self._command()]
        while self._peek(2) != "||" and (self._take("|&") or self._take("|")):
            self._skip_blanks(newlines=True)
            commands.append(self._command())
        return BashNode(PIPELINE, commands) if len(commands) > 1 else commands[0]

    def _command(self) -> BashNode:
        if any(map(self._is_at, _CLOSERS)):
            raise CannotFollow
        compound = self._bracketed_command() or self._keyword_command()
        words, redirects = [], []
        while True:
            self._skip_blanks()
            if operator := self._match(_REDIRECTION):
                redirects.append(BashRedirect(operator[1], operator[2], self._required_word(), []))
                if operator[2] in ("<<", "<<-"):
                    self._awaited.append(redirects[-1])
            elif not compound and (word := self._word()):
                words.append(word)
            else:
                break
        if self._peek() == "(" and len(words) == 1:
            return self._function(words[0])
        if self._peek() == "(" or not (compound or words or redirects):
            raise CannotFollow
        return (compound or BashNode(SIMPLE, words=words)).replace(redirects=redirects)

    def _bracketed_command(self) -> BashNode | None:
        if self._peek(2) == "((":
            start = self._at
            inside = self._balanced("(", ")")
            if inside.endswith(")"):
                return BashNode(ARITHMETIC, name=inside)
            # This is a subshell that starts with another one.
            self._at = start
        if self._take("("):
            return BashNode(SUBSHELL, [self._block(")")])
        if self._keyword("{"):
            return self._block("}")
        if self._keyword("[["):
            return self._test()
        return None

    def _keyword_command(self) -> BashNode | None:
        if self._keyword("if"):
            return self._if()
        if self._keyword("while") or self._keyword("until"):
            return BashNode(WHILE, [self._block("do"), self._block("done")])
        if self._keyword("for"):
            return self._for()
        if self._keyword("case"):
            return self._case()
        if self._keyword("function"):
            return self._function(self._required_word())
        return None

    def _test(self) -> BashNode:
        """Parse the rest of `[[ ]]` as the words of a `test` command."""
        words = [[_quoted("test")]]
        while True:
            self._skip_blanks(newlines=True)
            if self._keyword("]]"):
                return BashNode(SIMPLE, words=words)
            # Characters such as `>` and `(` are operators of the test here.
            words.append(self._word() or [_quoted(self._require("(.)"))])

    def _if(self) -> BashNode:
        children = [self._block("then"), self._commands("elif", "else", "fi")]
        if self._keyword("elif"):
            children.append(self._if())
        elif self._keyword("else"):
            children.append(self._block("fi"))
        else:
            self._take("fi")
        return BashNode(IF, children)

    def _for(self) -> BashNode:
        self._skip_blanks()
        if self._peek(2) == "((":
            return BashNode(WHILE, [BashNode(ARITHMETIC, name=self._balanced("(", ")")), self._loop_body()])
        name = self._required_word()[0].text
        values = [[WordPart(VARIABLE, "@", quoted=True)]]
        self._skip_blanks(newlines=True)
        if self._keyword("in"):
            values = self._words(newlines=False)
        return BashNode(FOR, [self._loop_body()], name, values)

    def _loop_body(self) -> BashNode:
        self._match(r"[ \t]*;")
        self._skip_blanks(newlines=True)
        self._require(r"(do)\b")
        return self._block("done")

    def _case(self) -> BashNode:
        subject = self._required_word()
        self._require(r"\s*(in)\b")
        arms: list[BashNode] = []
        while True:
            self._skip_blanks(newlines=True)
            if self._keyword("esac"):
                return BashNode(CASE, arms, words=[subject])
            self._take("(")
            while not self._take(")"):
                self._required_word()
                self._match(r"[ \t]*\|?")
            arms.append(self._commands(*_ENDS_OF_ARM, "esac"))
            self._match("|".join(_ENDS_OF_ARM))

    def _function(self, name: Word) -> BashNode:
        self._match(r"[ \t]*\([ \t]*\)")
        self._skip_blanks(newlines=True)
        return BashNode(FUNCTION, [self._command()], name[0].text)

    def _document(self, redirect: BashRedirect) -> Word:
        """Read the lines of a here-document, and its delimiter."""
        delimiter = "".join(f"${part.text}" if part.kind == VARIABLE else part.text for part in redirect.target)
        indent = r"\t*" if redirect.operator == "<<-" else ""
        end = re.compile(rf"^{indent}{re.escape(delimiter)}$\n?", re.MULTILINE).search(self._text, self._at)
        text = self._text[self._at : end.start() if end else None]
        self._at = end.end() if end else len(self._text)
        if text and not text.endswith("\n"):
            text += "\n"
        if indent:
            text = re.sub(r"(?m)^\t+", "", text)
        if any(part.quoted for part in redirect.target):
            return [_quoted(text)]
        try:
            return BashParser(text, self._tokens)._interpolated(closer="")
        except CannotFollow:
            # bash opens the command's files before it finds the error in this text.
            return [_quoted(text)]

    def _words(self, *, newlines: bool) -> list[Word]:
        words = []
        self._skip_blanks(newlines=newlines)
        while word := self._word():
            words.append(word)
            self._skip_blanks(newlines=newlines)
        return words

    def _required_word(self) -> Word:
        self._skip_blanks()
        if word := self._word():
            return word
        raise CannotFollow

    def _word(self) -> Word:
        """Parse one word. The result is empty if no word starts here."""
        parts: Word = []
        while True:
            if plain := self._match(r"""[^ \t\n;&|<>()\\$`'"]+"""):
                parts.append(WordPart(LITERAL, plain[0]))
            if self._take("<(") or self._take(">("):
                parts.append(WordPart(PROCESS, quoted=True, commands=self._commands_in_parentheses()))
            elif plain and plain[0].endswith("=") and self._take("("):
                parts.append(WordPart(ARRAY, items=self._words(newlines=True)))
                self._require(r"(\))")
            elif self._peek() in _ENDS_WORD:
                return parts
            elif not self._take("\\\n"):
                parts += self._quote_or_expansion()

    def _quote_or_expansion(self) -> Word:
        if self._take("'"):
            return [_quoted(self._require("([^']*)'"))]
        if self._take("$'"):
            return [_quoted(unescape(self._require(r"((?:[^'\\]|\\.)*+)'")))]
        if self._take('"') or self._take('$"'):
            return self._interpolated('"') or [_quoted("")]
        if self._take("\\"):
            return [_quoted(self._require("(.?)") or "\\")]
        return [self._expansion(quoted=False)]

    def _interpolated(self, closer: str) -> Word:
        """Parse the rest of a text in double quotes or, if `closer` is empty, all of a here-document."""
        parts: Word = []
        while True:
            if plain := self._match(rf"[^\\$`{closer}]+"):
                parts.append(_quoted(plain[0]))
            if self._peek() == closer:
                self._take(closer)
                return parts
            if not self._peek():
                raise CannotFollow
            if not self._take("\\"):
                parts.append(self._expansion(quoted=True))
            elif not self._take("\n"):
                # A backslash is kept unless it escapes a special character.
                parts.append(_quoted(self._require(rf"([\\$`{closer}]?)") or "\\"))

    def _expansion(self, *, quoted: bool) -> WordPart:
        if self._take("`"):
            code = re.sub(r"\\([\\$`])", r"\1", self._require(r"((?:[^`\\]|\\.)*+)`"))
            try:
                return WordPart(SUBSTITUTION, quoted=quoted, commands=BashParser(code, self._tokens)._commands())
            except CannotFollow:
                # bash parses this code only when it runs it, and carries on after an error.
                return _quoted(UNKNOWN)
        self._take("$")
        if self._peek(2) == "((":
            return WordPart(ARITHMETIC, self._balanced("(", ")"), quoted=True)
        if self._take("("):
            return WordPart(SUBSTITUTION, quoted=quoted, commands=self._commands_in_parentheses())
        if self._peek() == "{":
            return WordPart(VARIABLE, self._balanced("{", "}"), quoted)
        if name := self._match(r"[A-Za-z_][A-Za-z0-9_]*|[0-9@*#?$!-]"):
            return WordPart(VARIABLE, name[0], quoted)
        return _quoted("$")

    def _commands_in_parentheses(self) -> BashNode:
        outer, self._awaited = self._awaited, []
        node = self._block(")")
        self._awaited = outer
        return node

    def _balanced(self, opener: str, closer: str) -> str:
        """Take a text in brackets without parsing it, and return its inside."""
        start, depth = self._at, 0
        while True:
            piece = self._require(r"""(\\.|'[^']*'|"(?:[^"\\]|\\.)*+"|[^'"])""")
            depth += (piece == opener) - (piece == closer)
            if depth == 0:
                return self._text[start + 1 : self._at - 1]
