"""Parses pipelines: commands, their arguments and their redirections."""

from __future__ import annotations

from rulecue.touches.powershell import syntax
from rulecue.touches.powershell.expression_parser import NUMBER, ExpressionParser
from rulecue.touches.powershell.scanner import ENDS_WORD
from rulecue.touches.powershell.syntax import Node
from rulecue.touches.programs import Unreadable

_STARTS_EXPRESSION = rf"""[$'"(@\[{{!,+-]|{NUMBER}"""
_MERGE = r"[1-6*]>&[12]"
_REDIRECTION = r"[1-6*]?>>?"


class PipelineParser(ExpressionParser):
    def chain(self) -> Node:
        node = self._pipeline()
        while operator := self.match(r"&&|\|\|"):
            self.skip_blanks(newlines=True)
            node = Node(syntax.CHAIN, [node, self._pipeline()], operator)
        # It may run in the background.
        self.take("&")
        return node

    def _pipeline(self) -> Node:
        if self.is_at(_STARTS_EXPRESSION):
            first = self.expression()
            if operator := self.match(r"(?:[-+*/%]|\?\?)?="):
                self.skip_blanks(newlines=True)
                return Node(syntax.ASSIGNMENT, [first, self.statement()], operator)
            while redirection := self._redirection():
                first = _redirected(first, [redirection])
        else:
            first = self._command()
        elements = [first]
        while self.match(r"\s*\|(?!\|)"):
            self.skip_blanks(newlines=True)
            elements.append(self._command())
        return Node(syntax.PIPELINE, elements) if len(elements) > 1 else first

    def _command(self) -> Node:
        if self.match(r"&|\.(?=[\s{$'\"(])"):
            self.skip_blanks()
            words = [self._argument_value()]
        else:
            words = [self.bare_word()]
        redirections = []
        while True:
            if redirection := self._redirection():
                redirections.append(redirection)
            elif self.peek() in "\n;|&)}":
                return _redirected(Node(syntax.COMMAND, words), redirections)
            else:
                words.append(self._argument())

    def _redirection(self) -> Node | None:
        """With the file as its only child, so far."""
        self.skip_blanks()
        while self.match(_MERGE):
            self.skip_blanks()
        operator = self.match(_REDIRECTION)
        if not operator:
            return None
        self.skip_blanks()
        return Node(syntax.REDIRECTED, [self._argument_value()], operator)

    def _argument(self) -> Node:
        if self.peek() == "<":
            # PowerShell keeps this operator for later, and refuses the whole script.
            raise Unreadable
        if name := self.match(r"-[a-z]\w*:"):
            self.skip_blanks()
            return Node(syntax.PARAMETER, [self._argument_list()], name.strip("-:"))
        if name := self.match(r"-[a-z]\w*(?![^\s;|&(){}])"):
            return Node(syntax.PARAMETER, text=name.removeprefix("-"))
        if name := self.match(r"@\w+(?![^\s;|&)}])"):
            return Node(syntax.SPLAT, text=name.removeprefix("@").lower())
        return self._argument_list()

    def _argument_list(self) -> Node:
        values = [self._argument_value()]
        while self.match(r"[ \t]*,"):
            self.skip_blanks(newlines=True)
            values.append(self._argument_value())
        return Node(syntax.LIST, values) if len(values) > 1 else values[0]

    def _argument_value(self) -> Node:
        if self.is_at(r"""['"({]|\$\(|@['"({]"""):
            return self.operand()
        start = self.at
        if self.variable():
            # `$file.Name` is an expression, and `$folder\a.py` a word.
            is_expression = self.peek() in ENDS_WORD or self.is_at(r"\.[a-z_]|[\[>]")
            self.at = start
            if is_expression:
                return self.operand()
        return self.bare_word()


def _redirected(node: Node, redirections: list[Node]) -> Node:
    for redirection in redirections:
        node = redirection.replace(children=[node, *redirection.children])
    return node
