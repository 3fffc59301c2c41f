"""Follows a command line through every branch that may run, keeping track of its folder and its variables."""

from __future__ import annotations

from rulecue.touches.model import absolute
from rulecue.touches.programs import UNKNOWN, UNKNOWN_OUTPUT, UNKNOWN_WORD
from rulecue.touches.shell import syntax
from rulecue.touches.shell.parser import Parser
from rulecue.touches.shell.scope import Outcome, Scope, merge
from rulecue.touches.shell.simple import SimpleWalker
from rulecue.touches.shell.syntax import Node

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

MAX_TURNS = 1000


class Walker(SimpleWalker):
    def script(self, code: str, scope: Scope) -> Outcome:
        # Where an outer shell filled in something unknown, this one meets a variable that is just as unknown.
        code = code.replace(UNKNOWN_WORD, "${RANDOM}").replace(UNKNOWN, "${?}")
        return self._sequence(Parser(code, self.runner.tokens, self.documents).top_level(), scope)

    def walk_bare(self, node: Node, scope: Scope) -> Outcome:
        match node.kind:
            case syntax.SIMPLE:
                return self.simple(node.words, scope)
            case syntax.SEQUENCE:
                return self._sequence(node.children, scope)
            case syntax.CHAIN:
                return self._chain(node, scope)
            case syntax.NOT:
                outcome = self.walk(node.children[0], scope)
                return Outcome(outcome.failed, outcome.succeeded)
            case syntax.PIPELINE:
                for command in node.children:
                    self.stdin = self.capture(command, scope)
                self.stdout.append(self.stdin)
            case syntax.SUBSHELL:
                self.walk(node.children[0], scope)
            case syntax.FUNCTION:
                self.functions[node.name] = node.children[0]
            case syntax.TEST:
                self.last_words = ["test", *self.expander.words(node.words, scope)]
            case syntax.ARITHMETIC:
                from rulecue.touches.shell import arithmetic

                scope = arithmetic.forget(node.name, scope)
            case syntax.FOR:
                scope = self._for(node.name, self.expander.words(node.words, scope), node.children[0], scope)
            case syntax.COUNT:
                from rulecue.touches.shell import arithmetic

                name = node.name.partition("=")[0].strip()
                scope = self._for(name, arithmetic.loop_values(node.name, scope), node.children[0], scope)
            case syntax.WHILE:
                scope = self._while(node, scope)
            case syntax.IF:
                return self._if(node, scope)
            case syntax.CASE:
                self.expander.words(node.words, scope)
                scope = merge(scope, *(self._branch(arm, scope).onward for arm in node.children)) or scope
        return Outcome(scope, scope)

    def _sequence(self, commands: Iterable[Node], scope: Scope) -> Outcome:
        outcome = Outcome(scope, None)
        for command in commands:
            if not outcome.onward:
                break
            outcome = self.walk(command, outcome.onward)
        return outcome

    def _branch(self, node: Node, scope: Scope) -> Outcome:
        """Walks a command that may not run, so that what it prints may not be there."""
        outer, self.stdout = self.stdout, []
        self.disk.branch_depth += 1
        outcome = self.walk(node, scope)
        self.disk.branch_depth -= 1
        if any(self.stdout):
            outer.append(UNKNOWN_OUTPUT)
        self.stdout = outer
        return outcome

    def _chain(self, node: Node, scope: Scope) -> Outcome:
        first, *rest = node.children
        outcome = self.walk(first, scope)
        for operator, command in zip(node.operators, rest, strict=True):
            if operator == "||":
                outcome = self._otherwise(command, outcome, scope)
            elif outcome.succeeded:
                after = self.walk(command, outcome.succeeded)
                outcome = Outcome(after.succeeded, merge(outcome.failed, after.failed))
        return outcome

    def _otherwise(self, command: Node, before: Outcome, scope: Scope) -> Outcome:
        """What follows `||`. Its writes count even where nothing is expected to fail, since anything can."""
        after = self._branch(command, before.failed or scope)
        if not before.failed:
            return before
        succeeded = merge(before.succeeded, after.succeeded)
        if succeeded and before.succeeded:
            # After `make && cd src || echo failed`, the next line is written for src.
            succeeded = succeeded.replace(cwd=before.succeeded.cwd)
        return Outcome(succeeded, after.failed)

    def _if(self, node: Node, scope: Scope) -> Outcome:
        condition, body, *otherwise = node.children
        tested = self.walk(condition, scope)
        holds = self._holds(condition, scope)
        after_body = self._branch(body, tested.succeeded).onward if tested.succeeded else None
        after_else = tested.failed
        if otherwise:
            end = self._branch(otherwise[0], tested.failed or scope).onward
            after_else = end if tested.failed else None
        # The writes of both branches count. What follows is written for the one that is taken, if that is known.
        after = merge(after_body, after_else)
        if holds is not None:
            after = (after_body if holds else after_else) or after
        return Outcome(after, after)

    def _holds(self, condition: Node, scope: Scope) -> bool | None:
        """Whether a condition that was just walked is true. Known only for a lone test of a file, as `[ -d src ]`."""
        if [command.kind for command in condition.children] not in ([syntax.SIMPLE], [syntax.TEST]):
            return None
        match [word for word in self.last_words if word not in ("!", "]")]:
            case ["test" | "[", "-d" | "-f" | "-e" as kind, name] if path := absolute(name, scope.cwd):
                exists = (kind != "-f" and self.disk.is_folder(path)) or (kind != "-d" and self.disk.is_file(path))
                if exists or not self.disk.unexplained:
                    return exists != ("!" in self.last_words)
        return None

    def _for(self, name: str, values: list[str], body: Node, scope: Scope) -> Scope:
        if len(values) > MAX_TURNS:
            self.disk.unexplained = True
        for value in values[:MAX_TURNS]:
            scope = self.walk(body, scope.assigned(name, value)).onward or scope
        return scope

    def _while(self, node: Node, scope: Scope) -> Scope:
        condition, body = node.children
        reads_lines = any(word[0].text == "read" for command in condition.children for word in command.words)
        lines = self.stdin.splitlines()
        if reads_lines and len(lines) <= MAX_TURNS:
            for line in lines:
                self.stdin = line
                entered = self.walk(condition, scope).onward or scope
                self.stdin = UNKNOWN
                scope = self.walk(body, entered).onward or scope
            return scope
        entered = self.walk(condition, scope).onward or scope
        after = merge(scope, self._branch(body, entered).onward) or scope
        if after.variables != scope.variables or after.cwd != scope.cwd:
            # A second turn stands for all the others, with what the first one changed unknown.
            self._branch(body, after)
        return after
