"""Follows one command: a function of the script's own, a cmdlet, or a program."""

from __future__ import annotations

from rulecue.touches.model import ALTER
from rulecue.touches.powershell import cmdlets, operators, paths, syntax
from rulecue.touches.powershell.binding import Argument, Bound, Signature, bind
from rulecue.touches.powershell.evaluator import Evaluator
from rulecue.touches.powershell.syntax import Node
from rulecue.touches.powershell.values import Item, Listing, as_lines, as_list, as_one, as_text, items, parameters_of
from rulecue.touches.programs import NO_MATCH, UNKNOWN, UNKNOWN_WORD, Command
from rulecue.touches.programs.disk import locate
from rulecue.touches.programs.printing import printed
from rulecue.touches.programs.runner import Runner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.touches.powershell.values import Value

_FOR_EACH = Signature("Process= Begin= End= Parallel= ThrottleLimit=", "Process")
_INVOKE = Signature("ScriptBlock= ArgumentList|Args=", "ScriptBlock")
_EXPAND = Signature("ExpandProperty=")
_READS_ONLY = ("convert-", "get-", "select-", "import-", "join-", "split-", "resolve-", "out-null", "out-string")


class CommandWalker(Evaluator):
    def __init__(self, runner: Runner, cwd: str) -> None:
        super().__init__(runner, cwd)
        self.functions: dict[str, Node] = {}
        # Whether the last command is known to have failed.
        self.has_failed = False

    def script(self, code: str) -> list[Value]:
        """Statements are left to the subclass."""
        raise NotImplementedError

    def block(self, body: Node) -> list[Value]:
        """The output of a body that `return` leaves."""
        raise NotImplementedError

    def for_item(self, body: Node, item: Value) -> list[Value]:
        outer = self.state.get("_")
        self.assign("_", item)
        output = self.block(body)
        self.assign("_", outer)
        return output

    def command(self, node: Node, piped: list[Value]) -> list[Value]:
        name_node, *argument_nodes = node.children
        target = self.value(name_node)
        arguments = [argument for each in argument_nodes for argument in self._arguments(each)]
        if isinstance(target, Node):
            return self._call(target, arguments)
        written = as_text(target)
        if written.lower() == "cd..":
            written, arguments = "cd", [Argument(value="..")]
        if body := self.functions.pop(written.lower(), None):
            # While it runs it is not defined, which ends any recursion.
            output = self._call(body, arguments)
            self.functions[written.lower()] = body
            return output
        name = cmdlets.FULL_NAMES.get(written.lower(), written.lower())
        if name.startswith("microsoft.powershell."):
            # Its module comes before it.
            name = name.rpartition("\\")[2]
        cmdlet_output = self._cmdlet(name, arguments, piped)
        if cmdlet_output is None:
            return self._program(written, arguments, piped)
        words = [word for argument in arguments for word in _words(argument)]
        self.runner.commands += [(written, *words), (name, *words)]
        return cmdlet_output

    def _arguments(self, node: Node) -> list[Argument]:
        if node.kind == syntax.PARAMETER:
            return [Argument(node.text, self.value(node.children[0]) if node.children else None)]
        if node.kind != syntax.SPLAT:
            return [Argument(value=self.value(node), is_bare=node.kind == syntax.BARE_WORD)]
        held = self.state.get(node.text)
        if isinstance(held, dict):
            return [Argument(name, value) for name, value in held.items()]
        return [Argument(value=value) for value in as_list(held)]

    def _call(self, body: Node, arguments: list[Argument]) -> list[Value]:
        """A function or a script block has variables of its own, but shares the current folder."""
        outer = self.state.variables
        declared = parameters_of(body)
        entries = declared.children if declared else ()
        names = [entry.text for entry in entries if entry.kind == syntax.ENTRY]
        flags = [entry.text for entry in entries if entry.kind == syntax.FLAG]
        values = bind(Signature(" ".join([*(f"{name}=" for name in names), *flags]), " ".join(names)), arguments)
        self.assign("args", [argument.value for argument in arguments if argument.value is not None])
        for entry in entries:
            if values is None:
                self.assign(entry.text, UNKNOWN)
            else:
                self.assign(entry.text, values.get(entry.text, as_one([self.value(each) for each in entry.children])))
        output = self.block(body)
        self.state = self.state.replace(variables=outer)
        return output

    def _cmdlet(self, name: str, arguments: list[Argument], piped: list[Value]) -> list[Value] | None:
        """None for a name that is no cmdlet's, and for arguments that it would refuse, such as those of `rm -rf`."""
        plain = [argument.value for argument in arguments if argument.value is not None]
        if name in cmdlets.CMDLETS and (values := bind(cmdlets.CMDLETS[name].signature, arguments)) is not None:
            return self._from_table(name, Bound(values, piped, self.state.cwd))
        if name in ("set-location", "push-location", "pop-location"):
            self._change_folder(name, bind(cmdlets.LOCATION, arguments) or {})
            return []
        if name == "write-output":
            return [each for value in plain for each in as_list(value)] + piped
        if name == "invoke-expression":
            return self.script(as_lines(plain + piped))
        if name == "invoke-command" and (given := bind(_INVOKE, arguments)):
            body = given.get("ScriptBlock")
            passed = [Argument(value=value) for value in as_list(given.get("ArgumentList", []))]
            return self._call(body, passed) if isinstance(body, Node) else None
        if name == "sort-object" and piped and all(isinstance(value, (Item, Listing)) for value in piped):
            # The order of files is of no account.
            return piped
        if name == "select-object" and "ExpandProperty" in (given := bind(_EXPAND, arguments) or {}):
            return _members(piped, given["ExpandProperty"])
        if name == "foreach-object" and (blocks := bind(_FOR_EACH, arguments)):
            return self._for_each(blocks, piped)
        if name in ("invoke-webrequest", "invoke-restmethod", "iwr", "irm"):
            self._download(arguments)
        elif name != "foreach-object" and not name.startswith(cmdlets.HARMLESS):
            return None
        for value in plain:
            if isinstance(value, Node):
                self.for_item(value, UNKNOWN)
        if name.startswith("write-"):
            return []
        return [UNKNOWN_WORD if name in cmdlets.GIVE_A_WORD else UNKNOWN]

    def _from_table(self, name: str, call: Bound) -> list[Value]:
        only_pretends = call.values.get("WhatIf", self.state.get("whatifpreference") is True)
        if only_pretends and not name.startswith(_READS_ONLY):
            return []
        run = cmdlets.CMDLETS[name].run
        blocks = {parameter: value for parameter, value in call.values.items() if isinstance(value, Node)}
        if not blocks:
            return run(call, self.disk)
        # A script block in place of a value is run for each piped item, as in Rename-Item -NewName { ... }.
        output = []
        for item in items(call.piped):
            values = {parameter: as_one(self.for_item(body, item)) for parameter, body in blocks.items()}
            output += run(call.replace(values=call.values | values, piped=[item]), self.disk)
        return output

    def _for_each(self, blocks: dict[str, Value], piped: list[Value]) -> list[Value]:
        output = []
        for parameter in ("Begin", "Process", "Parallel", "End"):
            body = blocks.get(parameter)
            if isinstance(body, Node):
                for item in [UNKNOWN] if parameter in ("Begin", "End") else items(piped):
                    output += self.for_item(body, item)
            elif body is not None:
                output += _members(piped, body)
        return output

    def _download(self, arguments: list[Argument]) -> None:
        for argument, following in zip(arguments, [*arguments[1:], Argument()], strict=False):
            if argument.parameter.lower().startswith("outf"):
                name = as_text(argument.value or following.value or "")
                self.disk.write(ALTER, paths.with_slashes(name), self.state.cwd)

    def _change_folder(self, name: str, values: dict[str, Value]) -> None:
        state = self.state
        if name == "pop-location":
            if state.pushed:
                self.state = state.replace(cwd=state.pushed[-1], pushed=state.pushed[:-1])
            return
        wanted = paths.named(Bound(values, ["." if name == "push-location" else "~"], state.cwd))
        # No variable that a script can set has a space in its name.
        previous = as_text(state.get("previous folder"))
        folder = locate(previous if wanted == ["-"] else wanted[0], state.cwd) if len(wanted) == 1 else None
        if len(wanted) != 1 or (folder and not self.disk.may_be_folder(folder)):
            self.has_failed = self.disk.missed_a_folder = True
            return
        pushed = (*state.pushed, state.cwd) if name == "push-location" else state.pushed
        self.state = state.assigned("previous folder", state.cwd).replace(cwd=folder or UNKNOWN, pushed=pushed)

    def _program(self, name: str, arguments: list[Argument], piped: list[Value]) -> list[Value]:
        cwd = self.state.cwd
        words = [paths.with_slashes(name)]
        for argument in arguments:
            for word in _words(argument):
                # On Windows a backslash parts folders for a program too. A word of several lines is no path.
                if "\n" not in word:
                    word = paths.with_slashes(word)
                is_pattern = argument.is_bare and set(word) & set("*?")
                words += (paths.expand(word, cwd) or [word + NO_MATCH]) if is_pattern else [word]
        command = Command(words, cwd, as_lines(piped) if piped else UNKNOWN)
        output = printed(command, self.disk)
        self.runner.run(command)
        return [*output.splitlines()]


def _members(piped: list[Value], name: Value) -> list[Value]:
    """Looked up only when they are used, as the items of a listing are."""
    return [Listing(lambda: as_list(operators.member(piped, as_text(name).lower())))]


def _words(argument: Argument) -> list[str]:
    """As a program gets them."""
    if argument.value is None:
        return [f"-{argument.parameter}"]
    if argument.parameter:
        return [f"-{argument.parameter}:{as_text(argument.value)}"]
    return [as_text(value) for value in as_list(argument.value)]
