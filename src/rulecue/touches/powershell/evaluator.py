"""Works out the values of expressions."""

from __future__ import annotations

from rulecue.touches.powershell import dotnet, operators, syntax
from rulecue.touches.powershell.syntax import Node
from rulecue.touches.powershell.values import Item, State, as_list, as_one, as_text
from rulecue.touches.programs import UNKNOWN, UNKNOWN_WORD, files
from rulecue.touches.programs.runner import Runner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.touches.powershell.values import Value


class Evaluator:
    def __init__(self, runner: Runner, cwd: str) -> None:
        self.runner = runner
        self.disk = runner.disk
        self.started_in = cwd
        self.state = State(cwd, {})

    def output(self, node: Node) -> list[Value]:
        """What a statement prints. Statements are left to the subclass."""
        raise NotImplementedError

    def assign(self, name: str, value: Value) -> None:
        self.state = self.state.assigned(name, value)

    def for_item(self, body: Node, item: Value) -> list[Value]:
        """Runs a script block with `item` as $_."""
        raise NotImplementedError

    def value(self, node: Node) -> Value:
        self.runner.tokens.spend()
        value = self._value(node)
        self.runner.characters.spend(sum(len(each) if isinstance(each, str) else 1 for each in as_list(value)))
        return value

    def _value(self, node: Node) -> Value:
        match node.kind:
            case syntax.TEXT:
                return node.text
            case syntax.NUMBER:
                return int(node.text) if node.text.isdecimal() and len(node.text) < 20 else UNKNOWN_WORD
            case syntax.VARIABLE:
                return self.state.get(node.text)
            case syntax.STRING | syntax.BARE_WORD:
                return "".join(as_text(self.value(part)) for part in node.children)
            case syntax.LIST:
                return [self.value(item) for item in node.children]
            case syntax.ARRAY:
                return self.output(node.children[0])
            case syntax.TABLE:
                return {entry.text: self.value(entry.children[0]) for entry in node.children}
            case syntax.BLOCK:
                return node.children[0]
            case syntax.TYPE:
                return UNKNOWN
            case syntax.UNARY:
                return self._unary(node.text, node.children[0])
            case syntax.BINARY:
                left, right = map(self.value, node.children)
                return operators.binary(node.text, left, right)
            case syntax.INDEX:
                owner, key = map(self.value, node.children)
                return operators.index(owner, key)
            case syntax.MEMBER if (node.children[0].text, node.text) == ("environment", "newline"):
                return "\n"
            case syntax.MEMBER:
                return operators.member(self.value(node.children[0]), node.text)
            case syntax.METHOD:
                return self._method(node)
        return as_one(self.output(node))

    def _unary(self, operator: str, operand: Node) -> Value:
        value = self.value(operand)
        if operator in ("++", "--") and operand.kind == syntax.VARIABLE:
            self.assign(operand.text, operators.binary("+", value, 1 if operator == "++" else -1))
            return []
        if operator == "void":
            return []
        if operator == "-" and isinstance(value, int):
            return -value
        if operator == "string":
            return as_text(value)
        if operator in (",", "string[]", "array"):
            return as_list(value)
        return value if operator in ("ordered", "pscustomobject", "hashtable") else UNKNOWN

    def _method(self, node: Node) -> Value:
        owner_node, *argument_nodes = node.children
        owner = self.value(owner_node)
        arguments = [self.value(argument) for argument in argument_nodes]
        if owner_node.kind == syntax.TYPE:
            return dotnet.call(owner_node.text, node.text, arguments, self.started_in, self.disk)
        if isinstance(owner, Item) and node.text == "delete":
            files.remove(owner.path, self.state.cwd, self.disk, recursive=arguments == [True])
        elif dotnet.may_write(node.text) and node.text != "startswith":
            self.disk.unexplained = True
        for argument in arguments:
            # As in $files.ForEach({ ... }).
            if isinstance(argument, Node):
                self.for_item(argument, UNKNOWN)
        if node.text in ("add", "addrange", "insert", "remove", "clear") and owner_node.kind == syntax.VARIABLE:
            # A list that is changed in place. A text is not, but little is lost by forgetting one.
            self.assign(owner_node.text, UNKNOWN)
        return operators.method(owner, node.text, arguments)
