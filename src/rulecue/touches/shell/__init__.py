"""Follows a bash command line through every branch that may run, without running it."""

import re
from collections.abc import Iterable

from rulecue.core.events import SHELL
from rulecue.core.records import Record
from rulecue.touches.disk import locate
from rulecue.touches.model import (
    APPEND,
    PUT,
    UNKNOWN,
    UNKNOWN_OUTPUT,
    UNKNOWN_WORD,
    CannotFollow,
    ExpandedCommand,
    ShellScript,
)
from rulecue.touches.programs import ProgramRunner, find_start_folder
from rulecue.touches.programs.printing import printed
from rulecue.touches.shell import parser
from rulecue.touches.shell.parser import BashNode, BashParser, BashRedirect
from rulecue.touches.shell.words import BashState, WordExpander

_MAX_TURNS = 1000
_DECLARES = ("export", "local", "declare", "readonly", "typeset")
_SETS_VARIABLES = ("read", "unset", "mapfile", "readarray", "getopts", "let", "shift", "shopt")
# These run the command after them in the shell itself, so that `cd` still works.
_PREFIXES = ("builtin", "command", "time")
_ALWAYS_SUCCEEDS = ("true", ":", "echo", "printf", "mkdir", "pwd")
_NAME = r"[A-Za-z_]\w*"


def follow(script: ShellScript, runner: ProgramRunner) -> str | None:
    """Record what a bash script does, and return the folder that it ends in if it succeeds."""
    state = BashState(script.cwd, script.variables or {}, script.arguments)
    succeeded = _BashWalker(runner, script.stdin).script(script.code, state).succeeded
    return succeeded.cwd if succeeded else None


def started_in(command: str, ended_in: str) -> str:
    """Return the folder, at or above `ended_in`, from which the command's `cd`s lead there."""
    if "cd" not in command and "pushd" not in command:
        return ended_in
    return find_start_folder(ended_in, lambda folder, runner: follow(ShellScript(SHELL, command, folder), runner))


class _Outcome(Record):
    """The shell's state after a command has succeeded, and after it has failed. Each is None if that is impossible."""

    succeeded: BashState | None
    failed: BashState | None

    @property
    def onward(self) -> BashState | None:
        """Return the state for the next command, whose author expected this one to succeed."""
        return self.succeeded or self.failed


def _either(state: BashState | None) -> _Outcome:
    """Return the outcome of a command that leaves the same state whether it succeeds or fails."""
    return _Outcome(state, state)


def _merge(first: BashState | None, second: BashState | None) -> BashState | None:
    """Return what is known if the shell is in one of two states. None stands for a state that cannot be reached."""
    if first and second and first is not second:
        return first.merged(second)
    return first or second


class _BashWalker:
    def __init__(self, runner: ProgramRunner, stdin: str) -> None:
        self._runner = runner
        self._disk = runner.disk
        self._expander = WordExpander(runner, self._capture)
        self._functions: dict[str, BashNode] = {}
        self._stdin = stdin
        # This collects what the commands followed so far have printed.
        self._stdout: list[str] = []
        self._by_kind = {
            parser.SIMPLE: self._simple,
            parser.SEQUENCE: lambda node, state: self._sequence(node.children, state),
            parser.CHAIN: self._chain,
            parser.NOT: self._not,
            parser.PIPELINE: self._pipeline,
            parser.SUBSHELL: self._pipeline,
            parser.FUNCTION: self._define,
            parser.ARITHMETIC: self._arithmetic,
            parser.FOR: self._for,
            parser.WHILE: self._while,
            parser.IF: self._if,
            parser.CASE: self._case,
        }

    def script(self, code: str, state: BashState) -> _Outcome:
        # Where an outer shell filled in something unknown, this one gets a variable that is just as unknown.
        code = code.replace(UNKNOWN_WORD, "${RANDOM}").replace(UNKNOWN, "${?}")
        return self._sequence(BashParser(code, self._runner.tokens).top_level(), state)

    def _walk(self, node: BashNode, state: BashState) -> _Outcome:
        """Follow one command of any kind, with its redirections."""
        self._runner.count_step()
        outer_stdin, outer_stdout = self._stdin, self._stdout
        output_file = ""
        for redirect in node.redirects:
            if redirect.operator in ("<", "<<", "<<-", "<<<", "<&"):
                self._redirect_input(redirect, state)
            elif (file := self._redirect_output(redirect, state)) is not None:
                output_file, self._stdout = file, []
        outcome = self._by_kind[node.kind](node, state)
        if output_file:
            self._disk.write(APPEND, output_file, state.cwd, "".join(self._stdout))
        self._stdin, self._stdout = outer_stdin, outer_stdout
        return outcome

    def _capture(self, node: BashNode, state: BashState) -> str:
        """Follow a command in a subshell, and return what it prints."""
        outer, self._stdout = self._stdout, []
        self._walk(node, state)
        text, self._stdout = "".join(self._stdout), outer
        return text

    def _branch(self, node: BashNode, state: BashState) -> _Outcome:
        """Follow a command that may not run. Its writes count, but what it prints becomes unknown."""
        outer, self._stdout = self._stdout, []
        self._disk.branch_depth += 1
        outcome = self._walk(node, state)
        self._disk.branch_depth -= 1
        if any(self._stdout):
            outer.append(UNKNOWN_OUTPUT)
        self._stdout = outer
        return outcome

    def _redirect_input(self, redirect: BashRedirect, state: BashState) -> None:
        if redirect.operator == "<<<":
            text = self._expander.text(redirect.target, state) + "\n"
        elif redirect.operator.startswith("<<"):
            text = self._expander.text(redirect.document, state)
        else:
            name = self._file_name(redirect, state)
            self._disk.read(name, state.cwd)
            text = self._disk.text_of(name, state.cwd, expects_diff=True)
        if redirect.descriptor in ("", "0"):
            self._stdin = text

    def _redirect_output(self, redirect: BashRedirect, state: BashState) -> str | None:
        """Open a file. Return its name if standard output goes there, "" if that is dropped, and else None."""
        is_stdout = redirect.descriptor in ("", "1") and redirect.operator != "<>"
        name = self._file_name(redirect, state)
        is_descriptor = redirect.operator == ">&" and (name == "-" or name.rstrip("-").isdigit())
        if is_descriptor or redirect.target[0].kind == parser.PROCESS:
            return "" if is_stdout else None
        action = APPEND if redirect.operator.endswith((">>", "<>")) else PUT
        self._disk.write(action, name, state.cwd, "" if is_stdout else UNKNOWN_OUTPUT)
        return name if is_stdout else None

    def _file_name(self, redirect: BashRedirect, state: BashState) -> str:
        """Return the target of a redirection, or "" if it expands to several words, which bash refuses."""
        names = self._expander.words([redirect.target], state)
        return names[0] if len(names) == 1 else ""

    def _sequence(self, commands: Iterable[BashNode], state: BashState) -> _Outcome:
        outcome = _Outcome(state, None)
        for command in commands:
            if not outcome.onward:
                break
            outcome = self._walk(command, outcome.onward)
        return outcome

    def _chain(self, node: BashNode, state: BashState) -> _Outcome:
        first, *rest = node.children
        outcome = self._walk(first, state)
        for operator, command in zip(node.operators, rest, strict=True):
            if operator == "||":
                outcome = self._otherwise(command, outcome, state)
            elif outcome.succeeded:
                after = self._walk(command, outcome.succeeded)
                outcome = _Outcome(after.succeeded, _merge(outcome.failed, after.failed))
        return outcome

    def _otherwise(self, command: BashNode, before: _Outcome, state: BashState) -> _Outcome:
        """Follow the command after `||`. Its writes count even where no failure is expected."""
        after = self._branch(command, before.failed or state)
        if not before.failed:
            return before
        succeeded = _merge(before.succeeded, after.succeeded)
        if succeeded and before.succeeded:
            # After `make && cd src || echo failed`, the next line is written for src.
            succeeded = succeeded.replace(cwd=before.succeeded.cwd)
        return _Outcome(succeeded, after.failed)

    def _not(self, node: BashNode, state: BashState) -> _Outcome:
        outcome = self._walk(node.children[0], state)
        return _Outcome(outcome.failed, outcome.succeeded)

    def _pipeline(self, node: BashNode, state: BashState) -> _Outcome:
        for command in node.children:
            self._stdin = self._capture(command, state)
        self._stdout.append(self._stdin)
        return _either(state)

    def _define(self, node: BashNode, state: BashState) -> _Outcome:
        self._functions[node.name] = node.children[0]
        return _either(state)

    def _arithmetic(self, node: BashNode, state: BashState) -> _Outcome:
        """Count `(( ))` as a script, and forget each variable that it names, since it may assign to any of them."""
        self._disk.has_unknown_writes = True
        for name in set(re.findall(_NAME, node.name)):
            state = state.assigned(name, UNKNOWN_WORD)
        return _either(state)

    def _if(self, node: BashNode, state: BashState) -> _Outcome:
        condition, body, *otherwise = node.children
        tested = self._walk(condition, state)
        after_body = self._branch(body, tested.succeeded).onward if tested.succeeded else None
        after_else = tested.failed
        if otherwise:
            end = self._branch(otherwise[0], tested.failed or state).onward
            after_else = end if tested.failed else None
        return _either(_merge(after_body, after_else))

    def _case(self, node: BashNode, state: BashState) -> _Outcome:
        self._expander.words(node.words, state)
        after: BashState | None = state
        for arm in node.children:
            after = _merge(after, self._branch(arm, state).onward)
        return _either(after)

    def _for(self, node: BashNode, state: BashState) -> _Outcome:
        values = self._expander.words(node.words, state)
        if len(values) > _MAX_TURNS:
            self._disk.has_unknown_writes = True
        for value in values[:_MAX_TURNS]:
            state = self._walk(node.children[0], state.assigned(node.name, value)).onward or state
        return _either(state)

    def _while(self, node: BashNode, state: BashState) -> _Outcome:
        condition, body = node.children
        reads_lines = any(word[0].text == "read" for command in condition.children for word in command.words)
        lines = self._stdin.splitlines()
        if reads_lines and len(lines) <= _MAX_TURNS:
            for line in lines:
                self._stdin = line
                entered = self._walk(condition, state).onward or state
                self._stdin = UNKNOWN
                state = self._walk(body, entered).onward or state
            return _either(state)
        entered = self._walk(condition, state).onward or state
        after = _merge(entered, self._branch(body, entered).onward) or state
        if after.variables != entered.variables or after.cwd != entered.cwd:
            # A second turn stands for all later ones, with whatever the first one changed unknown.
            self._branch(body, after)
        return _either(after)

    def _simple(self, node: BashNode, state: BashState) -> _Outcome:
        """Follow a simple command: its assignments, and then the function, builtin or program that it names."""
        words = list(node.words)
        if words and words[0][0].text in _DECLARES:
            for word in words[1:]:
                state = self._declare(word, state)
            return _Outcome(state, None)
        # Assignments before a command apply to that command alone.
        environment = state
        while words and (after := self._expander.assign(words[0], environment)):
            environment = after
            del words[0]
        command = self._expander.words(words, state)
        while len(command) > 1 and command[0] in _PREFIXES and not command[1].startswith("-"):
            self._runner.commands.append(tuple(command))
            self._runner.count_step()
            command = command[1:]
        if not command:
            return _either(environment)
        if command[0] in self._functions:
            return self._call_function(command, state)
        if outcome := self._builtin(command, state, environment):
            self._runner.commands.append(tuple(command))
            return outcome
        expanded = ExpandedCommand(command, state.cwd, self._stdin, environment.variables)
        self._stdout.append(printed(expanded, self._disk))
        self._runner.characters.spend(len(self._stdout[-1]))
        self._runner.run(expanded)
        return _Outcome(state, None if command[0] in _ALWAYS_SUCCEEDS else state)

    def _declare(self, word: parser.Word, state: BashState) -> BashState:
        """Apply one argument of `export` or its kin. One that is no assignment may still run a substitution."""
        if after := self._expander.assign(word, state):
            return after
        self._expander.words([word], state)
        return state

    def _call_function(self, command: list[str], state: BashState) -> _Outcome:
        name, *arguments = command
        # The function is undefined while it runs, which ends any recursion.
        body = self._functions.pop(name)
        after = self._walk(body, state.replace(arguments=tuple(arguments))).onward or state
        self._functions[name] = body
        return _either(after.replace(arguments=state.arguments))

    def _builtin(self, command: list[str], state: BashState, environment: BashState) -> _Outcome | None:
        """Follow a builtin that changes the shell's own state, or return None for any other command."""
        name, *arguments = command
        if name in ("cd", "pushd", "popd"):
            return self._change_folder(name, arguments, state)
        if name in ("exit", "return", "break", "continue"):
            return _Outcome(None, None)
        if name == "eval":
            return self._evaluate(" ".join(arguments), state)
        if name in ("source", ".") and arguments:
            # Activating a virtual environment writes nothing.
            is_activation = arguments[0].endswith(("/bin/activate", "/Scripts/activate"))
            code = "" if is_activation else self._disk.text_of(arguments[0], state.cwd)
            return _either(self._evaluate(code, state).onward or state)
        if name == "read" and (values := _read(arguments, self._stdin, environment.variables.get("IFS"))):
            return _either(state.replace(variables=state.variables | values))
        if name in _SETS_VARIABLES or command[:2] == ["printf", "-v"] or (name == "set" and "--" in arguments):
            return _either(_after_setting(command, state))
        return None

    def _evaluate(self, code: str, state: BashState) -> _Outcome:
        try:
            return self.script(code, state)
        except CannotFollow:
            self._disk.has_unknown_writes = True
            return _either(state)

    def _change_folder(self, name: str, arguments: list[str], state: BashState) -> _Outcome:
        operands = [word for word in arguments if word == "-" or not word.startswith("-")]
        if name == "popd":
            operands, pushed = list(state.pushed[-1:]), state.pushed[:-1]
        elif name == "pushd":
            pushed = (*state.pushed, state.cwd)
        else:
            operands, pushed = operands or [state.get("HOME")], state.pushed
        wanted = operands[0] if operands else UNKNOWN
        folder = locate(state.get("OLDPWD") if wanted == "-" else wanted, state.cwd)
        moved = state.assigned("OLDPWD", state.cwd).replace(cwd=folder or UNKNOWN, pushed=pushed)
        if self._disk.is_folder(folder):
            return _Outcome(moved, None)
        if not folder or UNKNOWN in wanted or self._disk.may_be_folder(folder):
            return _Outcome(moved, state)
        self._disk.failed_to_enter_folder = True
        return _Outcome(None, state)


def _read(arguments: list[str], stdin: str, separators: dict[str, str] | None) -> dict[str, dict[str, str]]:
    """Return the variables that `read` sets, if it takes all of a known input and splits it at blanks or not at all."""
    names = [word for word in arguments if word != "-r"]
    if names[:2] == ["-d", ""]:
        names, text = names[2:], stdin
    else:
        text = stdin.removesuffix("\n").replace("\n", UNKNOWN)
    if UNKNOWN in text or not all(map(str.isidentifier, names)) or separators not in (None, {"0": ""}):
        return {}
    fields = [text] if separators else text.strip().split(maxsplit=len(names) - 1)
    return {name: {"0": "".join(fields[position : position + 1])} for position, name in enumerate(names)}


def _after_setting(command: list[str], state: BashState) -> BashState:
    """Return the state after a builtin that sets arguments, options or variables. Such variables become unknown."""
    words = command[1:]
    match command:
        case ["shift"] if state.arguments[:1] != (UNKNOWN,):
            return state.replace(arguments=state.arguments[1:])
        case ["shift", *_]:
            return state.replace(arguments=(UNKNOWN,))
        case ["set", *_]:
            return state.replace(arguments=tuple(words[words.index("--") + 1 :]))
        case ["shopt", "-s", *options]:
            return state.replace(options=state.options | {*options})
        case ["shopt", "-u", *options]:
            return state.replace(options=state.options - {*options})
    for word in words:
        if name_in_word := re.match(_NAME, word):
            state = state.assigned(name_in_word[0], UNKNOWN)
    return state
