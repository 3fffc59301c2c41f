"""Follows one command: its redirections, its assignments, and the builtin, function or program that it names."""

from __future__ import annotations

from rulecue.touches.model import APPEND, PUT
from rulecue.touches.programs import UNKNOWN, UNKNOWN_OUTPUT, Command, Unreadable
from rulecue.touches.programs.printing import printed
from rulecue.touches.programs.runner import Runner
from rulecue.touches.shell.scope import Outcome, Scope, change_folder
from rulecue.touches.shell.syntax import PROCESS, Node, Redirect
from rulecue.touches.shell.words import Expander

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rulecue.touches.shell.syntax import Word

_DECLARES = ("export", "local", "declare", "readonly", "typeset")
_SETS_VARIABLES = ("read", "unset", "mapfile", "readarray", "getopts", "let", "shift", "shopt")
# These run the command after them in the shell itself, so that `cd` still works.
_PREFIXES = ("builtin", "command", "time")
# A virtual environment's script, which writes nothing.
_ONLY_SETS_UP = ("/bin/activate", "/Scripts/activate")
_SUCCEEDS = ("true", ":", "echo", "printf", "mkdir", "pwd")


class SimpleWalker:
    def __init__(self, runner: Runner, stdin: str = UNKNOWN) -> None:
        self.runner = runner
        self.disk = runner.disk
        self.expander = Expander(self.capture, runner.characters, runner.disk)
        self.functions: dict[str, Node] = {}
        # The texts of the here-documents, as the parser reads them.
        self.documents: list[Word] = []
        self.stdin = stdin
        # What the commands walked so far have printed.
        self.stdout: list[str] = []
        # The words of the last simple command or [[ ]].
        self.last_words: list[str] = []

    def script(self, code: str, scope: Scope) -> Outcome:
        """Commands that hold other commands are left to the subclass."""
        raise NotImplementedError

    def walk_bare(self, node: Node, scope: Scope) -> Outcome:
        """The same for a command whose redirections are in place."""
        raise NotImplementedError

    def capture(self, node: Node, scope: Scope) -> str:
        outer, self.stdout = self.stdout, []
        self.walk(node, scope)
        text, self.stdout = "".join(self.stdout), outer
        return text

    def walk(self, node: Node, scope: Scope) -> Outcome:
        self.runner.count_step()
        outer_stdin, outer_stdout = self.stdin, self.stdout
        output_file = ""
        for redirect in node.redirects:
            if redirect.operator in ("<", "<<", "<<-", "<<<", "<&"):
                self._redirect_input(redirect, scope)
            elif (file := self._redirect_output(redirect, scope)) is not None:
                output_file, self.stdout = file, []
        outcome = self.walk_bare(node, scope)
        if output_file:
            # After a bare `exec`, the file takes all that follows.
            text = UNKNOWN_OUTPUT if self.last_words == ["exec"] else "".join(self.stdout)
            self.disk.write(APPEND, output_file, scope.cwd, text)
        self.stdin, self.stdout = outer_stdin, outer_stdout
        return outcome

    def _redirect_input(self, redirect: Redirect, scope: Scope) -> None:
        first = redirect.target[0]
        if redirect.document is not None:
            text = self.expander.text(self.documents[redirect.document], scope)
        elif redirect.operator == "<<<":
            text = self.expander.text(redirect.target, scope) + "\n"
        elif first.kind == PROCESS and first.commands:
            text = self.capture(first.commands, scope)
        else:
            name = self._file_name(redirect, scope)
            self.disk.read(name, scope.cwd)
            text = self.disk.text_of(name, scope.cwd, expects_diff=True)
        if redirect.descriptor in ("", "0"):
            self.stdin = text

    def _redirect_output(self, redirect: Redirect, scope: Scope) -> str | None:
        """Opens the file. Returns its name if it takes the command's output, and "" if that goes to no file."""
        is_stdout = redirect.descriptor in ("", "1") and redirect.operator != "<>"
        name = self._file_name(redirect, scope)
        is_descriptor = redirect.operator == ">&" and (name == "-" or name.rstrip("-").isdigit())
        if is_descriptor or redirect.target[0].kind == PROCESS:
            return "" if is_stdout else None
        action = APPEND if redirect.operator.endswith((">>", "<>")) else PUT
        self.disk.write(action, name, scope.cwd, "" if is_stdout else UNKNOWN_OUTPUT)
        return name if is_stdout else None

    def _file_name(self, redirect: Redirect, scope: Scope) -> str:
        """bash refuses a word that expands to several."""
        names = self.expander.words([redirect.target], scope)
        return names[0] if len(names) == 1 else ""

    def simple(self, words: Sequence[Word], scope: Scope) -> Outcome:
        if words and words[0][0].text in _DECLARES:
            for word in words[1:]:
                scope = self._assigned(word, scope) or scope
            return Outcome(scope, None)
        # Assignments before a command are that command's alone.
        assigned, rest = scope, list(words)
        while rest and (after := self._assigned(rest[0], assigned)):
            assigned = after
            del rest[0]
        if not rest:
            # It fails if a substitution does, and the variable is set all the same.
            return Outcome(assigned, assigned)
        self.last_words = command = self.expander.words(rest, scope)
        while len(command) > 1 and command[0] in _PREFIXES and not command[1].startswith("-"):
            self.runner.commands.append(tuple(command))
            self.runner.count_step()
            command = command[1:]
        if not command:
            return Outcome(scope, scope)
        if command[0] in self.functions:
            return self._call_function(command, scope)
        if outcome := self._builtin(command, scope, assigned):
            self.runner.commands.append(tuple(command))
            return outcome
        return self._program(Command(command, scope.cwd, self.stdin, assigned.variables), scope)

    def _assigned(self, word: Word, scope: Scope) -> Scope | None:
        if not any("=" in part.text for part in word):
            return None
        from rulecue.touches.shell import variables

        return variables.assign(word, scope, self.expander)

    def _call_function(self, command: list[str], scope: Scope) -> Outcome:
        name, *arguments = command
        # While it runs it is not defined, which ends any recursion.
        body = self.functions.pop(name)
        after = self.walk(body, scope.replace(arguments=tuple(arguments))).onward or scope
        self.functions[name] = body
        returned = after.replace(arguments=scope.arguments)
        return Outcome(returned, returned)

    def _builtin(self, command: list[str], scope: Scope, environment: Scope) -> Outcome | None:
        """Those that change the shell's own state. `environment` has the assignments before the command."""
        name, *arguments = command
        if name in ("cd", "pushd", "popd"):
            return change_folder(command, scope, self.disk)
        if name in ("exit", "return", "break", "continue"):
            return Outcome(None, None)
        if name == "eval":
            return self._evaluate(" ".join(arguments), scope)
        if name in ("source", ".") and arguments:
            return self._source(arguments[0], scope)
        if name in _SETS_VARIABLES or command[:2] == ["printf", "-v"] or (name == "set" and "--" in arguments):
            from rulecue.touches.shell import variables

            after = variables.after_builtin(command, environment, self.stdin)
            # In `IFS=, read`, the separator is that command's alone.
            kept = {name: value for name, value in after.variables.items() if name != "IFS"}
            after = after.replace(variables=scope.variables | kept)
            return Outcome(after, after)
        return None

    def _evaluate(self, code: str, scope: Scope) -> Outcome:
        try:
            return self.script(code, scope)
        except Unreadable:
            self.disk.unexplained = True
            return Outcome(scope, scope)

    def _source(self, name: str, scope: Scope) -> Outcome:
        if name.endswith(_ONLY_SETS_UP):
            return Outcome(scope, None)
        onward = self._evaluate(self.disk.text_of(name, scope.cwd), scope).onward or scope
        return Outcome(onward, onward)

    def _program(self, command: Command, scope: Scope) -> Outcome:
        output = printed(command, self.disk)
        self.runner.characters.spend(len(output))
        self.stdout.append(output)
        self.runner.run(command)
        return Outcome(scope, None if command.words[0] in _SUCCEEDS else scope)
