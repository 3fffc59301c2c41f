"""Parses PowerShell's expressions."""

from __future__ import annotations

from rulecue.touches.powershell import syntax
from rulecue.touches.powershell.scanner import Scanner
from rulecue.touches.powershell.syntax import Node
from rulecue.touches.programs import Unreadable

NUMBER = r"(?:0x[0-9a-f]+|\d+(?:\.\d+)?)(?:[kmgt]b)?\b"
# From the loosest to the tightest. A comma binds tighter still.
_OPERATORS = (
    r"-(?:and|or|xor)\b|\?\?(?!=)|[?:](?=\s)",
    r"-(?!f\b|and\b|or\b|xor\b)[a-z]+\b",
    r"[-+](?![-+=a-z])",
    r"[*/%](?![=>])",
    r"-f\b",
    r"\.\.",
)


class ExpressionParser(Scanner):
    def statement(self) -> Node:
        """An expression can hold statements, which the subclass reads."""
        raise NotImplementedError

    def expression(self, *, commas: bool = True, level: int = 0) -> Node:
        if level == len(_OPERATORS):
            return self._list() if commas else self._unary()
        node = self.expression(commas=commas, level=level + 1)
        while operator := self.match(_OPERATORS[level]):
            self.skip_blanks(newlines=True)
            node = Node(syntax.BINARY, [node, self.expression(commas=commas, level=level + 1)], operator.lower())
        return node

    def _list(self) -> Node:
        items = [self._unary()]
        while self.take(","):
            self.skip_blanks(newlines=True)
            items.append(self._unary())
        return Node(syntax.LIST, items) if len(items) > 1 else items[0]

    def _unary(self) -> Node:
        if operator := self.match(r"-(?:not|bnot|join|split)\b|\+\+|--|[-+!,]"):
            self.skip_blanks()
            return Node(syntax.UNARY, [self._unary()], operator.lower())
        node = self.operand()
        self.skip_blanks()
        if node.kind == syntax.TYPE and self.is_at(r"""[$('"@\[{\d]"""):
            return Node(syntax.UNARY, [self._unary()], node.text)
        if operator := self.match(r"\+\+|--"):
            self.skip_blanks()
            return Node(syntax.UNARY, [node], operator)
        return node

    def operand(self) -> Node:
        """A value, with any members and indexes after it."""
        node = self._value()
        while True:
            self.tokens.spend()
            if member := self.match(r"(?:\.(?:\n\s*)?|::)[a-z_]\w*"):
                name = member.lstrip(".:").strip().lower()
                if self.take("("):
                    node = Node(syntax.METHOD, [node, *self._arguments()], name)
                elif self.peek() == "{":
                    node = Node(syntax.METHOD, [node, self._value()], name)
                else:
                    node = Node(syntax.MEMBER, [node], name)
            elif self.match(r"""\.(?=['"$])"""):
                node = Node(syntax.INDEX, [node, self._value()])
            elif node.kind != syntax.TYPE and self.take("["):
                self.skip_blanks(newlines=True)
                node = Node(syntax.INDEX, [node, self.expression()])
                self.expect("]")
            else:
                return node

    def _value(self) -> Node:
        if node := self.string() or self.variable():
            return node
        if number := self.match(NUMBER):
            return Node(syntax.NUMBER, text=number)
        if self.take("$(") or self.take("("):
            return self.statements(")")
        if self.take("@("):
            return Node(syntax.ARRAY, [self.statements(")")])
        if self.take("@{"):
            return self._table()
        if self.take("{"):
            return Node(syntax.BLOCK, [self.statements("}")])
        return Node(syntax.TYPE, text=self.bracketed().lower().removeprefix("system."))

    def bracketed(self) -> str:
        """The inside of a type or an attribute, which may have brackets of its own."""
        start, depth = self.at, 0
        while self.peek() == "[" or depth > 0:
            self.tokens.spend()
            piece = self.match(r"[\[\]]|[^\[\]]+")
            if not piece:
                break
            depth += piece.count("[") - piece.count("]")
            if depth == 0:
                return self.text[start + 1 : self.at - 1]
        raise Unreadable

    def _arguments(self) -> list[Node]:
        arguments: list[Node] = []
        while True:
            self.skip_blanks(newlines=True)
            if self.take(")"):
                return arguments
            arguments.append(self.expression(commas=False))
            self.take(",")

    def _table(self) -> Node:
        entries: list[Node] = []
        while True:
            self.skip_blanks(newlines=True)
            if self.take("}"):
                return Node(syntax.TABLE, entries)
            key = self.match(r"""[\w.-]+|'[^']*'|"[^"]*\"""").strip("'\"")
            self.expect("=")
            self.skip_blanks(newlines=True)
            entries.append(Node(syntax.ENTRY, [self.statement()], key))
            self.take(";")
