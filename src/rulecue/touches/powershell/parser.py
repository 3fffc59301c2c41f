"""Parses PowerShell's statements."""

from __future__ import annotations

from rulecue.touches.powershell import syntax
from rulecue.touches.powershell.pipeline_parser import PipelineParser
from rulecue.touches.powershell.syntax import Node
from rulecue.touches.programs import Unreadable

_KEYWORD = (
    r"(?:if|foreach|for|while|param)(?=\s*\()|(?:try|do|begin|process|end)(?=\s*\{)"
    r"|(?:switch|function|filter|exit|return|throw|break|continue)(?![^\s;(){}])"
)


class Parser(PipelineParser):
    def statements(self, closer: str) -> Node:
        """Statements up to `closer`, which is taken too. With none, up to the end."""
        found: list[Node] = []
        while True:
            self.skip_blanks(newlines=True)
            if self.peek() == closer:
                self.take(closer)
                return Node(syntax.SEQUENCE, found)
            if not self.take(";"):
                found.append(self.statement())

    def statement(self) -> Node:
        # An attribute, or the label of a loop.
        self.match(r"\[CmdletBinding\([^)]*\)\]\s*|:\w+\s+")
        if self.match(r"using\s+namespace\s+[\w.]+"):
            return Node(syntax.SEQUENCE)
        keyword = self.match(_KEYWORD).lower()
        match keyword:
            case "":
                return self.chain()
            case "if":
                return self._if()
            case "foreach":
                return self._foreach()
            case "for":
                return self._for()
            case "while":
                return Node(syntax.LOOP, [self._head(), self._body()])
            case "do":
                body = self._body()
                self._continues(r"while|until")
                return Node(syntax.LOOP, [body, self._head()])
            case "switch":
                return self._switch()
            case "try":
                return self._try()
            case "function" | "filter":
                return self._function()
            case "param":
                return self._parameters()
            case "begin" | "process" | "end":
                return self._body()
        self.skip_blanks()
        if keyword in ("break", "continue"):
            self.match(r"\w+[ \t]*")
        return Node(syntax.LEAVE, [] if self.peek() in "\n;)}" else [self.chain()], keyword)

    def _head(self) -> Node:
        self.expect("(")
        return self.statements(")")

    def _body(self) -> Node:
        self.expect("{")
        return self.statements("}")

    def _continues(self, keywords: str) -> bool:
        """Whether one of these follows, perhaps on a later line. It is taken if so."""
        start = self.at
        self.skip_blanks(newlines=True)
        if self.match(rf"(?:{keywords})(?![\w-])"):
            return True
        self.at = start
        return False

    def _if(self) -> Node:
        children = [self._head(), self._body()]
        if self._continues("elseif"):
            children.append(self._if())
        elif self._continues("else"):
            children.append(self._body())
        return Node(syntax.IF, children)

    def _foreach(self) -> Node:
        self.expect("(")
        self.skip_blanks(newlines=True)
        variable = self.variable()
        if not variable or not self._continues("in"):
            raise Unreadable
        return Node(syntax.FOREACH, [self.statements(")"), self._body()], variable.text)

    def _for(self) -> Node:
        head, body = self._head(), self._body()
        if len(head.children) != 3:
            return Node(syntax.LOOP, [head, body])
        start, condition, step = head.children
        return Node(syntax.SEQUENCE, [start, Node(syntax.LOOP, [condition, body, step])])

    def _switch(self) -> Node:
        self.match(r"(?:\s+-\w+)*")
        children = [self._head()]
        self.expect("{")
        while True:
            self.skip_blanks(newlines=True)
            if self.take("}"):
                return Node(syntax.SWITCH, children)
            if not self.match(r"[\w.*-]+"):
                self.operand()
            children.append(self._body())
            self.take(";")

    def _try(self) -> Node:
        children = [self._body()]
        while self._continues("catch"):
            # The types that it catches.
            self.match(r"[^{]*")
            children.append(self._body())
        node = Node(syntax.TRY, children)
        return Node(syntax.SEQUENCE, [node, self._body()]) if self._continues("finally") else node

    def _function(self) -> Node:
        name = self.match(r"\s*[\w:.-]+\s*").strip().lower()
        parameters = [self._parameters()] if self.peek() == "(" else []
        return Node(syntax.FUNCTION, [Node(syntax.SEQUENCE, [*parameters, *self._body().children])], name)

    def _parameters(self) -> Node:
        self.expect("(")
        entries: list[Node] = []
        kind = syntax.ENTRY
        while True:
            self.skip_blanks(newlines=True)
            if self.take(")"):
                return Node(syntax.PARAMETERS, entries)
            if variable := self.variable():
                default = [self.expression(commas=False)] if self.match(r"\s*=\s*") else []
                entries.append(Node(kind, default, variable.text))
                kind = syntax.ENTRY
            elif not self.take(",") and self.bracketed().lower() == "switch":
                kind = syntax.FLAG
