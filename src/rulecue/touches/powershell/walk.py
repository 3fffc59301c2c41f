"""Follows PowerShell statements through every branch that may run."""

from __future__ import annotations

from rulecue.touches.powershell import effects, operators, syntax
from rulecue.touches.powershell.binding import Bound
from rulecue.touches.powershell.commands import CommandWalker
from rulecue.touches.powershell.parser import Parser
from rulecue.touches.powershell.syntax import Node
from rulecue.touches.powershell.values import as_list, items
from rulecue.touches.programs import UNKNOWN, UNKNOWN_WORD
from rulecue.touches.programs.runner import Runner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rulecue.touches.powershell.values import Value


class Walker(CommandWalker):
    def __init__(self, runner: Runner, cwd: str) -> None:
        super().__init__(runner, cwd)
        # The keyword, such as `exit`, for which the statements that follow are skipped.
        self._leaving = ""

    def script(self, code: str) -> list[Value]:
        """Unlike bash, PowerShell runs nothing of a script that has a syntax error."""
        code = code.replace("\r\n", "\n").replace(UNKNOWN_WORD, "$(Get-Random)").replace(UNKNOWN, "${?}")
        return self.block(Parser(code, self.runner.tokens).statements(closer=""))

    def block(self, body: Node) -> list[Value]:
        output = self.output(body)
        if self._leaving != "exit":
            self._leaving = ""
        return output

    def output(self, node: Node) -> list[Value]:
        if self._leaving:
            return []
        self.runner.count_step()
        match node.kind:
            case syntax.SEQUENCE:
                return [value for statement in node.children for value in self.output(statement)]
            case syntax.COMMAND | syntax.REDIRECTED:
                return self._element(node, piped=[])
            case syntax.PIPELINE:
                piped: list[Value] = []
                for element in node.children:
                    piped = self._element(element, piped)
                return piped
            case syntax.CHAIN:
                return self._chain(node)
            case syntax.IF:
                condition, *bodies = node.children
                self.output(condition)
                return self._branches(bodies, one_must_run=len(bodies) > 1)
            case syntax.SWITCH:
                subject, *arms = node.children
                self.output(subject)
                return self._branches(arms, one_must_run=False)
            case syntax.TRY:
                body, *handlers = node.children
                return self.block(body) + self._aside(handlers)
            case syntax.FOREACH:
                return self._foreach(node)
            case syntax.LOOP:
                return self._loop(node)
            case syntax.ASSIGNMENT:
                self._assignment(node)
                return []
            case syntax.FUNCTION:
                self.functions[node.text] = node.children[0]
                return []
            case syntax.PARAMETERS:
                return []
            case syntax.LEAVE:
                returned = [value for child in node.children for value in self.output(child)]
                self._leaving = node.text
                return returned
        return as_list(self.value(node))

    def _element(self, node: Node, piped: list[Value]) -> list[Value]:
        """One part of a pipeline."""
        if node.kind == syntax.COMMAND:
            return self.command(node, piped)
        if node.kind != syntax.REDIRECTED:
            return self.output(node)
        element, file = node.children
        output = self._element(element, piped)
        takes_output = node.text.rstrip(">") in ("", "1", "*")
        call = Bound({"Path": self.value(file), "Append": node.text.endswith(">>")}, output, self.state.cwd)
        effects.out_file(call if takes_output else call.replace(piped=[UNKNOWN]), self.disk)
        return [] if takes_output else output

    def _chain(self, node: Node) -> list[Value]:
        first, second = node.children
        self.has_failed = False
        output = self.output(first)
        if node.text == "&&":
            return output if self.has_failed else output + self.output(second)
        if not self.has_failed:
            return output + self._aside([second])
        self.has_failed = False
        return output + self.output(second)

    def _aside(self, bodies: Sequence[Node]) -> list[Value]:
        """Code for a failure. Its writes count, but what follows is written for the case that nothing failed."""
        state = self.state
        output = self._branches(bodies, one_must_run=False)
        self.state = state
        return output

    def _branches(self, bodies: Sequence[Node], *, one_must_run: bool) -> list[Value]:
        start = self.state
        ends = [] if one_must_run else [start]
        prints = False
        self.disk.branch_depth += 1
        for body in bodies:
            self.state = start
            if self.output(body):
                prints = True
            if not self._leaving:
                ends.append(self.state)
            self._leaving = ""
        self.disk.branch_depth -= 1
        self.state = ends[0] if ends else start
        for end in ends[1:]:
            self.state = self.state.merged(end)
        return [UNKNOWN] if prints else []

    def _foreach(self, node: Node) -> list[Value]:
        values, body = node.children
        output = []
        for item in items(self.output(values)):
            self.assign(node.text, item)
            output += self.block(body)
        return output

    def _loop(self, node: Node) -> list[Value]:
        """The second turn stands for all the others, with what the first one changed unknown."""
        turn = [Node(syntax.SEQUENCE, node.children)]
        return self._branches(turn, one_must_run=False) + self._branches(turn, one_must_run=False)

    def _assignment(self, node: Node) -> None:
        target, statement = node.children
        value = self.value(statement)
        if target.kind == syntax.UNARY:
            # It has a type before it.
            target = target.children[0]
        if target.kind != syntax.VARIABLE:
            self._forget(target)
            if target.kind == syntax.LIST and isinstance(value, list) and len(value) == len(target.children):
                self._assign_each(target.children, value)
        elif node.text == "=":
            self.assign(target.text, value)
        else:
            self.assign(target.text, operators.binary(node.text.removesuffix("="), self.state.get(target.text), value))

    def _assign_each(self, targets: Sequence[Node], values: list[Value]) -> None:
        """$a, $b = 1, 2"""
        for target, value in zip(targets, values, strict=True):
            if target.kind == syntax.VARIABLE:
                self.assign(target.text, value)

    def _forget(self, target: Node) -> None:
        """For an assignment to an element, to a member, or to several variables at once."""
        if target.kind == syntax.VARIABLE:
            self.assign(target.text, UNKNOWN)
        for part in target.children if target.kind == syntax.LIST else target.children[:1]:
            self._forget(part)
