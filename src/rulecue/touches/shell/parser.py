"""Parses the commands of a bash command line."""

from __future__ import annotations

from rulecue.touches.shell import syntax
from rulecue.touches.shell.scanner import ENDS_WORD, Scanner
from rulecue.touches.shell.syntax import VARIABLE, Node, Redirect, Unparsable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.touches.shell.syntax import Word

_REDIRECTIONS = ("<<<", "<<-", "&>>", "<<", ">>", ">|", ">&", "<&", "<>", "&>", "<", ">")
_CLOSERS = ("then", "elif", "else", "fi", "do", "done", "esac", "}")


class Parser(Scanner):
    def commands(self, *closers: str) -> Node:
        """Commands up to one of `closers`, which is left unread. With none, up to the end."""
        node = Node(syntax.SEQUENCE)
        while True:
            self.skip_blanks(newlines=True)
            if any(map(self._at, closers)) or not (closers or self.peek()):
                return node
            command = self._chain()
            if self.take("&"):
                command = Node(syntax.SUBSHELL, command)
            elif self.peek(2) not in (";;", ";&"):
                self.take(";")
            node.children.append(command)

    def _at(self, token: str) -> bool:
        after = self.at + len(token)
        return self.text.startswith(token, self.at) and (
            token[0] in ENDS_WORD or self.text[after : after + 1] in ENDS_WORD
        )

    def _keyword(self, token: str) -> bool:
        return self._at(token) and self.take(token)

    def _block(self, closer: str) -> Node:
        node = self.commands(closer)
        self.take(closer)
        return node

    def _chain(self) -> Node:
        node = Node(syntax.CHAIN, self._pipeline())
        while (operator := self.peek(2)) in ("&&", "||"):
            self.at += 2
            self.skip_blanks(newlines=True)
            node.name += operator[0]
            node.children.append(self._pipeline())
        return node if node.name else node.children[0]

    def _pipeline(self) -> Node:
        if self._keyword("!"):
            self.skip_blanks()
            return Node(syntax.NOT, self._pipeline())
        if self.peek(6) in ("time (", "time {"):
            self.take("time ")
        commands = [self._command()]
        while self.peek(2) != "||" and (self.take("|&") or self.take("|")):
            self.skip_blanks(newlines=True)
            commands.append(self._command())
        return Node(syntax.PIPELINE, *commands) if len(commands) > 1 else commands[0]

    def _command(self) -> Node:
        compound = self._compound()
        node = compound or Node(syntax.SIMPLE)
        while True:
            self.skip_blanks()
            if self._redirect(node):
                continue
            if compound or not (word := self.word()):
                break
            node.words.append(word)
        if not compound and len(node.words) == 1 and self.peek() == "(":
            return self._function(node.words[0])
        if not (compound or node.words or node.redirects) or self.peek() == "(":
            raise Unparsable
        return node

    def _redirect(self, node: Node) -> bool:
        start = self.at
        while self.peek().isdigit() and self.at < start + 3:
            self.at += 1
        descriptor = self.text[start : self.at]
        if self.peek() not in "<>&" or self.peek(2) in ("<(", ">("):
            operator = None
        else:
            operator = next((operator for operator in _REDIRECTIONS if self.take(operator)), None)
        if not operator:
            self.at = start
            return False
        node.redirects.append(Redirect(descriptor, operator, self._required_word()))
        if operator in ("<<", "<<-"):
            self.heredocs.append(node.redirects[-1])
        return True

    def _required_word(self) -> Word:
        self.skip_blanks()
        if word := self.word():
            return word
        raise Unparsable

    def _compound(self) -> Node | None:
        if any(map(self._at, _CLOSERS)):
            raise Unparsable
        if self.peek(2) == "((":
            start = self.at
            if self.skip_balanced("(", ")").endswith(")"):
                return Node(syntax.SIMPLE)
            self.at = start
        if self.take("("):
            return Node(syntax.SUBSHELL, self._block(")"))
        if self._keyword("{"):
            return self._block("}")
        if self._keyword("[["):
            return self._test()
        if self._keyword("if"):
            return self._if()
        if self._keyword("while") or self._keyword("until"):
            return Node(syntax.WHILE, self._block("do"), self._block("done"))
        if self._keyword("for"):
            return self._for()
        if self._keyword("case"):
            return self._case()
        if self._keyword("function"):
            return self._function(self._required_word())
        return None

    def _test(self) -> Node:
        """Inside [[ ]], `>` and `(` are operators of the test."""
        node = Node(syntax.CASE)
        while True:
            self.skip_blanks(newlines=True)
            if self._keyword("]]"):
                return node
            if not self.peek():
                raise Unparsable
            word = self.word()
            node.words.append(word)
            self.at += not word

    def _if(self) -> Node:
        node = Node(syntax.IF)
        while not node.children or self._keyword("elif"):
            node.children += [self._block("then"), self.commands("elif", "else", "fi")]
        if self._keyword("else"):
            node.children.append(self.commands("fi"))
        self.take("fi")
        return node

    def _for(self) -> Node:
        self.skip_blanks()
        node = Node(syntax.FOR)
        node.words = [[(VARIABLE, "@", True)]]
        if self.peek(2) == "((":
            node.name = self.skip_balanced("(", ")").strip("( ").partition("=")[0].strip()
            node.words = [[(VARIABLE, "?", True)]]
        else:
            node.name = str(self._required_word()[0][1])
        self.skip_blanks(newlines=True)
        if self._keyword("in"):
            node.words = []
            self.skip_blanks()
            while word := self.word():
                node.words.append(word)
                self.skip_blanks()
        self.take(";")
        self.skip_blanks(newlines=True)
        if not self._keyword("do"):
            raise Unparsable
        node.children.append(self._block("done"))
        return node

    def _case(self) -> Node:
        node = Node(syntax.CASE)
        node.words.append(self._required_word())
        self.skip_blanks(newlines=True)
        if not self._keyword("in"):
            raise Unparsable
        while True:
            self.skip_blanks(newlines=True)
            if self._keyword("esac"):
                return node
            self.take("(")
            while not self.take(")"):
                self._required_word()
                self.skip_blanks()
                self.take("|")
            node.children.append(self.commands(";;", ";&", "esac"))
            any(map(self.take, (";;&", ";;", ";&")))

    def _function(self, name: Word) -> Node:
        self.skip_blanks()
        if self.peek() == "(" and self.skip_balanced("(", ")").strip():
            raise Unparsable
        self.skip_blanks(newlines=True)
        return Node(syntax.FUNCTION, self._command(), name=str(name[0][1]))
