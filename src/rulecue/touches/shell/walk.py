"""Follows a command line through every branch that may run, keeping track of its folder and its variables."""

from __future__ import annotations

from rulecue.touches import absolute
from rulecue.touches.shell import syntax, words
from rulecue.touches.shell.disk import Disk
from rulecue.touches.shell.effects import Effects
from rulecue.touches.shell.parser import Parser
from rulecue.touches.shell.printing import printed
from rulecue.touches.shell.syntax import LITERAL, UNKNOWN, Node, Unparsable
from rulecue.touches.shell.words import Scope, merge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeAlias

    from rulecue.touches.shell.syntax import Word

    # The shell's state if a command succeeded, and if it failed. None where it cannot have.
    Outcome: TypeAlias = tuple[Scope | None, Scope | None]

MAX_COMMANDS = 20_000
_DECLARES = ("export", "local", "declare", "readonly", "typeset")
_FORGETS = ("read", "unset", "mapfile", "readarray", "getopts", "let")
_SUCCEEDS = ("true", ":", "echo", "printf", "mkdir", "pwd")


class Walker:
    def __init__(self) -> None:
        self.disk = Disk()
        self._effects = Effects(self.disk, self._child_shell)
        self._functions: dict[str, Node] = {}
        self._steps = [0]
        self._commands = 0
        self._stdin = UNKNOWN
        # What the commands walked so far have printed.
        self._stdout: list[str] = []

    def script(self, text: str, scope: Scope) -> Outcome:
        if UNKNOWN in text:
            # No shell can be given this character.
            raise Unparsable
        return self._walk(Parser(text, self._steps).commands(), scope)

    def _child_shell(self, text: str, cwd: str, arguments: list[str], stdin: str) -> None:
        outer = self._stdin, self._stdout
        self._stdin, self._stdout = stdin, []
        try:
            # A word with UNKNOWN in it is unknown, so only the parts that the outer shell would fill in are lost.
            self.script(text.replace(UNKNOWN, "${?}"), Scope(cwd, {}, arguments))
        except Unparsable:
            pass
        self._stdin, self._stdout = outer

    def _capture(self, node: Node, scope: Scope) -> str:
        outer, self._stdout = self._stdout, []
        self._walk(node, scope)
        text, self._stdout = "".join(self._stdout), outer
        return text

    def _expand(self, some: list[Word], scope: Scope) -> list[str]:
        return [text for word in some for text in words.expand(word, scope, self._capture)]

    def _walk(self, node: Node, scope: Scope) -> Outcome:
        self._commands += 1
        if self._commands > MAX_COMMANDS:
            raise Unparsable
        outer = self._stdin, self._stdout
        self._redirect(node, scope)
        outcome = self._dispatch(node, scope)
        self._stdin, self._stdout = outer
        return outcome

    def _redirect(self, node: Node, scope: Scope) -> None:
        for redirect in node.redirects:
            operator = redirect.operator
            if operator.startswith("<<"):
                self._stdin = words.expand_text(redirect.target, scope, self._capture)
                continue
            targets = self._expand([redirect.target], scope)
            if ">" in operator and redirect.descriptor in ("", "1"):
                self._stdout = []
            if len(targets) != 1 or (operator[-1] == "&" and targets[0].rstrip("-").isdigit()) or operator == "<&":
                continue
            if operator == "<":
                self._stdin = UNKNOWN
                self.disk.read(targets[0], scope.cwd)
            else:
                self.disk.write(targets[0], scope.cwd)

    def _dispatch(self, node: Node, scope: Scope) -> Outcome:
        kind, children = node.kind, node.children
        if kind == syntax.SIMPLE:
            return self._simple(node, scope)
        if kind == syntax.SEQUENCE:
            outcome: Outcome = scope, None
            for child in children:
                if reached := merge(*outcome):
                    outcome = self._walk(child, reached)
            return outcome
        if kind == syntax.NOT:
            succeeded, failed = self._walk(children[0], scope)
            return failed, succeeded
        if kind == syntax.FUNCTION:
            self._functions[node.name] = children[0]
            return scope, None
        if kind == syntax.PIPELINE:
            for child in children:
                self._stdin = self._capture(child, scope)
            self._stdout.append(self._stdin)
        elif kind == syntax.SUBSHELL:
            self._walk(children[0], scope)
        elif kind == syntax.FOR:
            return self._for(node, scope)
        else:
            # Which branch prints is not known.
            self._stdout.append(UNKNOWN)
            self._stdout = []
            return self._chain(node, scope) if kind == syntax.CHAIN else self._branches(node, scope)
        return scope, scope

    def _chain(self, node: Node, scope: Scope) -> Outcome:
        succeeded, failed = self._walk(node.children[0], scope)
        for operator, child in zip(node.name, node.children[1:], strict=True):
            if operator == "&" and succeeded:
                succeeded, also_failed = self._walk(child, succeeded)
                failed = merge(failed, also_failed)
            elif operator == "|" and failed:
                also_succeeded, failed = self._walk(child, failed)
                succeeded = merge(succeeded, also_succeeded)
            elif operator == "|":
                # Nothing here is sure to succeed: it only says nothing about the state that follows.
                self._walk(child, scope)
        return succeeded, failed

    def _branches(self, node: Node, scope: Scope) -> Outcome:
        ends: list[Scope | None] = []
        untaken: Scope | None = scope
        if node.kind == syntax.IF:
            for condition, body in zip(node.children[::2], node.children[1::2], strict=False):
                taken, untaken = self._walk(condition, untaken or scope)
                ends += self._walk(body, taken) if taken else ()
            if len(node.children) % 2:
                last = self._walk(node.children[-1], untaken or scope)
                ends, untaken = ends + list(last) * bool(untaken), None
        elif node.kind == syntax.WHILE:
            entered = merge(*self._walk(node.children[0], scope)) or scope
            ends += self._walk(node.children[1], entered)
        else:
            self._expand(node.words, scope)
            for arm in node.children:
                ends += self._walk(arm, scope)
        after = merge(untaken, *ends)
        return after, after

    def _for(self, node: Node, scope: Scope) -> Outcome:
        for value in self._expand(node.words, scope)[: words.MAX_WORDS]:
            scope = merge(*self._walk(node.children[0], scope.assigned(node.name, value))) or scope
        return scope, scope

    def _assign(self, word: Word, scope: Scope) -> Scope | None:
        kind, text, quoted = word[0]
        name, equals, rest = str(text).partition("=")
        if kind != LITERAL or quoted or not equals or not name.removesuffix("+").isidentifier():
            return None
        value = words.expand_text([(LITERAL, rest, False), *word[1:]], scope, self._capture)
        return (
            scope.assigned(name[:-1], scope.get(name[:-1]) + value) if name[-1] == "+" else scope.assigned(name, value)
        )

    def _simple(self, node: Node, scope: Scope) -> Outcome:
        declares = bool(node.words) and node.words[0][0][1] in _DECLARES
        assigned, start = scope, 0
        for start, word in enumerate(node.words):  # noqa: B007
            if after := self._assign(word, assigned):
                assigned = after
            elif not declares:
                break
        else:
            return assigned, None if node.words else assigned
        # Assignments before a command are that command's alone.
        command = self._expand(node.words[start:], scope)
        if not command:
            return scope, scope
        if command[0] in self._functions:
            body = self._functions.pop(command[0])
            after = merge(*self._walk(body, scope.called_with(command[1:]))) or scope
            self._functions[command[0]] = body
            return after.called_with(scope.arguments), after.called_with(scope.arguments)
        if outcome := self._builtin(command, scope):
            return outcome
        self._stdout.append(printed(command, scope.cwd, self._stdin))
        surprised = self.disk.surprised
        self._effects.run(command, scope.cwd, self._stdin)
        if command[0] in _SUCCEEDS:
            self.disk.surprised = surprised
            return scope, None
        return scope, scope

    def _builtin(self, command: list[str], scope: Scope) -> Outcome | None:
        name = command[0]
        operands = [word for word in command[1:] if word == "-" or not word.startswith("-")]
        if name in ("cd", "pushd", "popd"):
            return self._change_folder(name, operands, scope)
        if name in ("exit", "return", "break", "continue"):
            return None, None
        if name == "eval":
            return self.script(" ".join(command[1:]).replace(UNKNOWN, "${?}"), scope)
        if name == "shift" or (name == "set" and "--" in command):
            scope = scope.called_with(scope.arguments[1:] if command == ["shift"] else (UNKNOWN,))
        elif name in _FORGETS or command[:2] == ["printf", "-v"]:
            for operand in operands:
                scope = scope.assigned(operand.partition("=")[0], UNKNOWN)
        else:
            return None
        return scope, scope

    def _change_folder(self, name: str, operands: list[str], scope: Scope) -> Outcome:
        # No variable can have this name.
        stack = scope.variables.get(" folders", UNKNOWN)
        wanted = operands[0] if operands else scope.get("HOME") if name == "cd" else UNKNOWN
        if name == "popd":
            stack, _, wanted = stack.rpartition("\n")
        elif name == "pushd":
            stack += "\n" + scope.cwd
        folder = absolute(scope.get("OLDPWD") if wanted == "-" else wanted, scope.cwd)
        moved = scope.moved(folder or UNKNOWN).assigned(" folders", stack)
        if self.disk.is_folder(folder):
            return moved, None
        return moved if self.disk.surprised or not folder else None, scope
