"""Parses the commands of a bash command line."""

from __future__ import annotations

from rulecue.touches.programs import Unreadable
from rulecue.touches.shell import syntax
from rulecue.touches.shell.scanner import ENDS_WORD, Scanner
from rulecue.touches.shell.syntax import VARIABLE, Node, Part, Redirect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from rulecue.touches.shell.syntax import Word

_REDIRECTIONS = ("<<<", "<<-", "&>>", "<<", ">>", ">|", ">&", "<&", "<>", "&>", "<", ">")
_CLOSERS = ("then", "elif", "else", "fi", "do", "done", "esac", "}")
_ENDS_OF_ARM = (";;&", ";;", ";&")


class Parser(Scanner):
    def top_level(self) -> Iterator[Node]:
        """Commands, a line at a time. bash too runs each line before it reads the next, which may have a fault."""
        self.skip_blanks(newlines=True)
        while self.peek():
            line = []
            while self.peek() not in ("", "\n"):
                line.append(self._statement())
                self.skip_blanks()
            self.end_line()
            yield from line
            self.skip_blanks(newlines=True)

    def commands(self, *closers: str) -> Node:
        """Commands up to one of `closers`, which is left unread. With none, up to the end."""
        statements: list[Node] = []
        while True:
            self.skip_blanks(newlines=True)
            is_done = any(map(self._is_at, closers)) if closers else not self.peek()
            if is_done:
                return Node(syntax.SEQUENCE, statements)
            statements.append(self._statement())

    def _is_at(self, token: str) -> bool:
        if not self.text.startswith(token, self.at):
            return False
        is_operator = token[0] in ENDS_WORD
        return is_operator or self.peek(len(token) + 1).removeprefix(token) in ENDS_WORD

    def _keyword(self, token: str) -> bool:
        return self._is_at(token) and self.take(token)

    def _block(self, closer: str) -> Node:
        node = self.commands(closer)
        self.take(closer)
        return node

    def _statement(self) -> Node:
        node = self._chain()
        if self.take("&"):
            return Node(syntax.SUBSHELL, [node])
        if not self.peek(2).startswith(_ENDS_OF_ARM):
            self.take(";")
        return node

    def _chain(self) -> Node:
        pipelines, operators = [self._pipeline()], []
        while (operator := self.peek(2)) in ("&&", "||"):
            self.take(operator)
            self.skip_blanks(newlines=True)
            operators.append(operator)
            pipelines.append(self._pipeline())
        return Node(syntax.CHAIN, pipelines, operators=operators) if operators else pipelines[0]

    def _pipeline(self) -> Node:
        if self._keyword("!"):
            self.skip_blanks()
            return Node(syntax.NOT, [self._pipeline()])
        if self.text.startswith(("time (", "time {", "time for ", "time while "), self.at):
            self.take("time ")
        commands = [self._command()]
        while self.peek(2) != "||" and (self.take("|&") or self.take("|")):
            self.skip_blanks(newlines=True)
            commands.append(self._command())
        return Node(syntax.PIPELINE, commands) if len(commands) > 1 else commands[0]

    def _command(self) -> Node:
        compound = self._compound()
        words, redirects = [], []
        while True:
            self.skip_blanks()
            if redirect := self._redirect():
                redirects.append(redirect)
            elif not compound and (word := self.word()):
                words.append(word)
            else:
                break
        if self.peek() == "(" and len(words) == 1:
            return self._function(words[0])
        if self.peek() == "(" or not (compound or words or redirects):
            raise Unreadable
        return (
            compound.replace(redirects=redirects) if compound else Node(syntax.SIMPLE, words=words, redirects=redirects)
        )

    def _redirect(self) -> Redirect | None:
        ahead = self.peek(6)
        after_digits = ahead.lstrip("0123456789")
        if not after_digits.startswith(_REDIRECTIONS) or after_digits.startswith(("<(", ">(")):
            return None
        descriptor = ahead.removesuffix(after_digits)
        self.take(descriptor)
        operator = next(operator for operator in _REDIRECTIONS if self.take(operator))
        target = self._required_word()
        if operator not in ("<<", "<<-"):
            return Redirect(descriptor, operator, target)
        redirect = Redirect(descriptor, operator, target, document=len(self.documents))
        self.documents.append([])
        self.awaited.append(redirect)
        return redirect

    def _required_word(self) -> Word:
        self.skip_blanks()
        if word := self.word():
            return word
        raise Unreadable

    def _compound(self) -> Node | None:
        if any(map(self._is_at, _CLOSERS)):
            raise Unreadable
        if self.peek(2) == "((":
            start = self.at
            inside = self.skip_balanced("(", ")")
            if inside.endswith(")"):
                return Node(syntax.ARITHMETIC, name=inside)
            # It is a subshell that starts with another.
            self.at = start
        if self.take("("):
            return Node(syntax.SUBSHELL, [self._block(")")])
        if self._keyword("{"):
            return self._block("}")
        if self._keyword("[["):
            return self._test()
        if self._keyword("if"):
            return self._if()
        if self._keyword("while") or self._keyword("until"):
            return Node(syntax.WHILE, [self._block("do"), self._block("done")])
        if self._keyword("for") or self._keyword("select"):
            return self._for()
        if self._keyword("case"):
            return self._case()
        if self._keyword("function"):
            return self._function(self._required_word())
        return None

    def _test(self) -> Node:
        words: list[Word] = []
        while True:
            self.skip_blanks(newlines=True)
            if self._keyword("]]"):
                return Node(syntax.TEST, words=words)
            if not self.peek():
                raise Unreadable
            if word := self.word():
                words.append(word)
            else:
                # Here `>` and `(` are operators of the test.
                self.at += 1

    def _if(self) -> Node:
        children = [self._block("then"), self.commands("elif", "else", "fi")]
        if self._keyword("elif"):
            children.append(self._if())
        elif self._keyword("else"):
            children.append(self._block("fi"))
        else:
            self.take("fi")
        return Node(syntax.IF, children)

    def _for(self) -> Node:
        self.skip_blanks()
        if self.peek(2) == "((":
            head = self.skip_balanced("(", ")").removeprefix("(").removesuffix(")")
            return Node(syntax.COUNT, [self._loop_body()], head)
        name = self._required_word()[0].text
        values = [[Part(VARIABLE, "@", quoted=True)]]
        self.skip_blanks(newlines=True)
        if self._keyword("in"):
            values = []
            self.skip_blanks()
            while word := self.word():
                values.append(word)
                self.skip_blanks()
        return Node(syntax.FOR, [self._loop_body()], name, values)

    def _loop_body(self) -> Node:
        self.skip_blanks()
        self.take(";")
        self.skip_blanks(newlines=True)
        if self._keyword("{"):
            return self._block("}")
        if not self._keyword("do"):
            raise Unreadable
        return self._block("done")

    def _case(self) -> Node:
        subject = self._required_word()
        self.skip_blanks(newlines=True)
        if not self._keyword("in"):
            raise Unreadable
        arms: list[Node] = []
        while True:
            self.skip_blanks(newlines=True)
            if self._keyword("esac"):
                return Node(syntax.CASE, arms, words=[subject])
            self.take("(")
            while not self.take(")"):
                self._required_word()
                self.skip_blanks()
                self.take("|")
            arms.append(self.commands(*_ENDS_OF_ARM, "esac"))
            for end in _ENDS_OF_ARM:
                if self.take(end):
                    break

    def _function(self, name: Word) -> Node:
        self.skip_blanks()
        if self.peek() == "(" and self.skip_balanced("(", ")").strip():
            raise Unreadable
        self.skip_blanks(newlines=True)
        return Node(syntax.FUNCTION, [self._command()], name[0].text)
