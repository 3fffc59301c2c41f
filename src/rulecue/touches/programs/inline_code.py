"""Finds the files that Python or JavaScript code in a command line writes, where it spells out their paths.

The command still counts as a script, so a write that is missed here is noticed after the call.
"""

import ast
import os
import re
import warnings
from collections.abc import Iterable

from rulecue.touches.disk import VirtualDisk, locate
from rulecue.touches.model import ALTER, MAX_PATH, UNKNOWN, WorkLimit

# A text or a path, or a list of such values. UNKNOWN stands for any other value.
Constant = str | list["Constant"]

_MAX_NODES = 50_000
# Takes the place of text that the shell fills in, because Python cannot parse UNKNOWN.
_PLACEHOLDER = "__filled_in_by_the_shell__"
_PYTHON_FUNCTIONS = {
    "open": "open io.open codecs.open",
    "write": "os.truncate",
    "remove": "os.remove os.unlink shutil.rmtree",
    "copy": "shutil.copy shutil.copy2 shutil.copyfile shutil.copytree",
    "move": "shutil.move os.rename os.replace",
}
_PATH_METHODS = {"open": "open", "write": "write_text write_bytes touch", "remove": "unlink", "move": "rename replace"}
# Each of these also has a form that ends in "Sync".
_NODE_FUNCTIONS = {
    "open": "open",
    "write": "writeFile appendFile createWriteStream truncate",
    "remove": "unlink rm",
    "copy": "copyFile cp",
    "move": "rename",
}


def _effect_of(function: str, table: dict[str, str]) -> str:
    """Return what a table says that a function does to files, or "" if it does not list the function."""
    return next((effect for effect, functions in table.items() if function in functions.split()), "")


def _record(effect: str, arguments: list[Constant], cwd: str, disk: VirtualDisk) -> None:
    """Record one call's effect. Its first argument is the path, and its second is a mode or a destination."""
    name, second, *_ = [*map(_as_path, arguments), UNKNOWN, UNKNOWN]
    if UNKNOWN in name:
        if effect == "copy" and UNKNOWN not in second:
            disk.write(ALTER, second, cwd)
    elif effect == "write" or (effect == "open" and set(second) & set("wax+")):
        disk.write(ALTER, name, cwd)
    elif effect == "remove" or (effect == "move" and UNKNOWN in second):
        disk.remove(name, cwd, recursive=True)
    elif effect == "move":
        disk.move(name, disk.destination(name, second, cwd), cwd)
    elif effect == "copy" and UNKNOWN not in second:
        # A folder is copied onto its destination, and a file into it.
        is_folder = disk.is_folder(locate(name, cwd))
        disk.copy(name, second if is_folder else disk.destination(name, second, cwd), cwd, recursive=True)


def _as_path(value: Constant) -> str:
    if isinstance(value, str) and len(value) <= MAX_PATH:
        return value
    return UNKNOWN


def _join(parts: Iterable[Constant]) -> str:
    return os.path.join("", *map(_as_path, parts))


def follow_python(code: str, arguments: list[str], cwd: str, disk: VirtualDisk) -> None:
    """Record the writes of Python code that is run with these command-line arguments."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code.replace(UNKNOWN, _PLACEHOLDER))
    except (SyntaxError, ValueError, MemoryError):
        return
    _PythonWalker(arguments, cwd, disk).visit(tree)


class _PythonWalker(ast.NodeVisitor):
    """Visits code in the order in which it runs. Visiting an expression returns its value, if that is a constant."""

    def __init__(self, arguments: list[str], cwd: str, disk: VirtualDisk) -> None:
        self._cwd = cwd
        self._disk = disk
        self._nodes = WorkLimit(_MAX_NODES)
        self._variables: dict[str, Constant] = {"sys.argv": [UNKNOWN, *arguments]}
        self._imports: dict[str, str] = {}
        self._functions: dict[str, ast.FunctionDef] = {}

    def visit(self, node: ast.AST) -> Constant:
        self._nodes.spend()
        value: Constant | None = super().visit(node)
        return UNKNOWN if value is None else value

    def _assign(self, target: ast.expr, value: Constant) -> None:
        if isinstance(target, ast.Name):
            self._variables[target.id] = value
        elif isinstance(target, ast.Tuple) and isinstance(value, list) and len(value) == len(target.elts):
            for element, item in zip(target.elts, value, strict=True):
                self._assign(element, item)
        else:
            self.visit(target)

    def _full_name(self, node: ast.expr) -> str:
        """Return a dotted name such as `os.path.join`, whatever name it was imported under."""
        if isinstance(node, ast.Attribute):
            return f"{self._full_name(node.value)}.{node.attr}"
        if isinstance(node, ast.Name):
            return self._imports.get(node.id, node.id)
        if isinstance(node, ast.Call) and node.args and self._full_name(node.func) == "__import__":
            return _as_path(self.visit(node.args[0]))
        return UNKNOWN

    def visit_Import(self, node: ast.Import) -> None:
        self._imports.update({alias.asname: alias.name for alias in node.names if alias.asname})

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        self._imports.update({alias.asname or alias.name: f"{node.module}.{alias.name}" for alias in node.names})

    def visit_FunctionDef(self, node: ast.FunctionDef) -> None:
        self._functions[node.name] = node

    def visit_Assign(self, node: ast.Assign) -> None:
        value = self.visit(node.value)
        for target in node.targets:
            self._assign(target, value)

    def visit_AnnAssign(self, node: ast.AnnAssign | ast.NamedExpr) -> Constant:
        value = self.visit(node.value) if node.value else UNKNOWN
        self._assign(node.target, value)
        return value

    visit_NamedExpr = visit_AnnAssign

    def visit_For(self, node: ast.For | ast.comprehension, body: Iterable[ast.AST] = ()) -> Constant:
        """Visit a loop's body once for each value, and return what its last part gave each time."""
        values, results = self.visit(node.iter), []
        if not isinstance(values, list):
            values = [UNKNOWN]
        if isinstance(node, ast.For):
            body = node.body
        for value in values:
            self._assign(node.target, value)
            results += [self.visit(part) for part in body][-1:]
        return results

    def visit_ListComp(self, node: ast.ListComp | ast.GeneratorExp) -> Constant:
        first, *others = node.generators
        return self.visit_For(first, [*others, node.elt])

    visit_GeneratorExp = visit_ListComp

    def visit_If(self, node: ast.If) -> None:
        """Record the writes of both branches, and forget each variable that either of them changes."""
        self.visit(node.test)
        before, changed = self._variables, {}
        self._disk.branch_depth += 1
        for branch in (node.body, node.orelse):
            self._variables = dict(before)
            for statement in branch:
                self.visit(statement)
            changed.update({name: UNKNOWN for name, value in self._variables.items() if value is not before.get(name)})
        self._disk.branch_depth -= 1
        self._variables = before | changed

    def visit_Name(self, node: ast.Name) -> Constant:
        if not isinstance(node.ctx, ast.Load):
            self._variables[node.id] = UNKNOWN
        return self._variables.get(node.id, UNKNOWN)

    def visit_Constant(self, node: ast.Constant) -> Constant:
        if isinstance(node.value, str):
            return node.value.replace(_PLACEHOLDER, UNKNOWN)
        return UNKNOWN

    def visit_List(self, node: ast.List | ast.Tuple) -> Constant:
        return [self.visit(element) for element in node.elts]

    visit_Tuple = visit_List

    def visit_Dict(self, node: ast.Dict) -> Constant:
        """Return the pairs that `items()` would give."""
        return [[self.visit(key), self.visit(value)] for key, value in zip(node.keys, node.values, strict=True) if key]

    def visit_JoinedStr(self, node: ast.JoinedStr) -> Constant:
        return "".join(_as_path(self.visit(part)) for part in node.values)

    def visit_FormattedValue(self, node: ast.FormattedValue) -> Constant:
        return self.visit(node.value)

    def visit_BinOp(self, node: ast.BinOp) -> Constant:
        left, right = _as_path(self.visit(node.left)), _as_path(self.visit(node.right))
        if isinstance(node.op, ast.Div):
            return _join([left, right])
        return left + right if isinstance(node.op, ast.Add) else UNKNOWN

    def visit_Subscript(self, node: ast.Subscript) -> Constant:
        self.visit(node.slice)
        match self.visit(node.value), node.slice:
            case list(values), ast.Constant(value=int(index)) if index < len(values):
                return values[index]
        return UNKNOWN

    def visit_Attribute(self, node: ast.Attribute) -> Constant:
        owner = _as_path(self.visit(node.value))
        if node.attr == "parent" and UNKNOWN not in owner:
            return os.path.dirname(owner)
        return self._variables.get(self._full_name(node), UNKNOWN)

    def visit_Call(self, node: ast.Call) -> Constant:
        owner: Constant = UNKNOWN
        if isinstance(node.func, ast.Attribute):
            owner = self.visit(node.func.value)
        arguments = [self.visit(argument) for argument in node.args]
        keywords = {keyword.arg or "": self.visit(keyword.value) for keyword in node.keywords}
        name = self._full_name(node.func)
        if name in self._functions:
            self._call_own_function(name, arguments, keywords)
            return UNKNOWN
        arguments += [keywords[key] for key in ("file", "path", "src", "dst", "target", "mode") if key in keywords]
        if name in ("fileinput.input", "fileinput.FileInput") and "inplace" in keywords:
            files = [*arguments, keywords.get("files", UNKNOWN)][0]
            if not isinstance(files, list):
                files = [files]
            for file in files:
                _record("write", [file], self._cwd, self._disk)
        elif owner != UNKNOWN:
            return self._call_method(owner, name.rpartition(".")[2], arguments)
        return self._call_library(name, arguments)

    def _call_own_function(self, name: str, arguments: list[Constant], keywords: dict[str, Constant]) -> None:
        # The function is undefined while it runs, which ends any recursion.
        function, outer = self._functions.pop(name), self._variables
        parameters = [parameter.arg for parameter in function.args.args]
        defaults = dict(zip(parameters[::-1], map(self.visit, function.args.defaults[::-1]), strict=False))
        given = dict(zip(parameters, arguments, strict=False))
        self._variables = outer | dict.fromkeys(parameters, UNKNOWN) | defaults | given | keywords
        for statement in function.body:
            self.visit(statement)
        self._functions[name], self._variables = function, outer

    def _call_method(self, owner: Constant, method: str, arguments: list[Constant]) -> Constant:
        match method, arguments:
            case "resolve" | "absolute" | "items", []:
                return owner
            case "joinpath", _:
                return _join([owner, *arguments])
            case "with_suffix", [suffix]:
                return os.path.splitext(_as_path(owner))[0] + _as_path(suffix)
            case "with_name", [name] if UNKNOWN not in _as_path(owner):
                return _join([os.path.dirname(_as_path(owner)), name])
            case "replace", [_, _, *_]:
                # With two arguments, this is the method of strings and not that of paths.
                return UNKNOWN
        _record(_effect_of(method, _PATH_METHODS), [owner, *arguments], self._cwd, self._disk)
        return UNKNOWN

    def _call_library(self, name: str, arguments: list[Constant]) -> Constant:
        if name in ("Path", "pathlib.Path", "os.path.join", "os.path.abspath", "str"):
            return _join(arguments)
        if name in ("pathlib.Path.cwd", "os.getcwd"):
            return self._cwd
        if name in ("os.chdir", "contextlib.chdir"):
            self._cwd = locate(_join(arguments), self._cwd) or UNKNOWN
        _record(_effect_of(name, _PYTHON_FUNCTIONS), arguments, self._cwd, self._disk)
        return UNKNOWN


_JAVASCRIPT_TOKEN = re.compile(
    r"""
    \s+ | //[^\n]* | /\*.*?(?:\*/|\Z)               # Blanks and comments give an empty token.
    | ( '(?:[^'\\\n]|\\.)*+'? | "(?:[^"\\\n]|\\.)*+"? | `(?:[^`\\]|\\.)*+`?
      | (?:(?<=[(,=])|(?<=[(,=]\ ))/(?:[^/\\\n]|\\.)++/  # A regular expression may have quotes in it.
      | [\w$]+ | =[=>]+ | . )
    """,
    re.VERBOSE | re.DOTALL,
)
# An expression for a path is short, so only this many tokens after its start are read.
_LOOKAHEAD = 60


def follow_javascript(code: str, cwd: str, disk: VirtualDisk) -> None:
    """Record the writes that JavaScript code makes through Node's `fs` module."""
    code = re.sub(r"""require\(["'](?:node:)?path["']\)""", "path", code)
    tokens = [token for token in _JAVASCRIPT_TOKEN.findall(code) if token][:_MAX_NODES]
    if "chdir" in tokens or not re.search(r"\bfs\b", code):
        return
    variables: dict[str, str] = {}
    for position, name in enumerate(tokens):
        following = tokens[position + 1 : position + _LOOKAHEAD]
        if following[:1] == ["="] and name not in variables:
            variables[name] = _javascript_value(following[1:], variables)
        elif following[:1] == ["="] or following[:2] == ["+", "="]:
            # Branches are not followed, so a second value makes the variable unknown.
            variables[name] = UNKNOWN
        elif following[:1] == ["("] and (effect := _effect_of(name.removesuffix("Sync"), _NODE_FUNCTIONS)):
            _record(effect, _javascript_arguments(following, variables), cwd, disk)


def _javascript_arguments(tokens: list[str], variables: dict[str, str]) -> list[Constant]:
    """Take a call's arguments from the start of `tokens`, up to the first one that is not known."""
    arguments: list[Constant] = []
    while tokens and tokens.pop(0) in ("(", ",") and UNKNOWN not in arguments:
        arguments.append(_javascript_value(tokens, variables))
    return arguments


def _javascript_value(tokens: list[str], variables: dict[str, str]) -> str:
    """Take an expression from the start of `tokens`: strings, variables and `path.join`, with `+` between them."""
    match tokens:
        case ["path", ".", "join" | "resolve", "(", *_] | ["join" | "resolve", "(", *_]:
            del tokens[: tokens.index("(")]
            value = _join(_javascript_arguments(tokens, variables))
        case ["process", ".", "cwd", "(", ")", *_]:
            del tokens[:5]
            value = "."
        case [token, *_] if token[0] in "'\"`" and "\\" not in token:
            value = re.sub(r"\$\{([^{}]*)\}", lambda field: variables.get(field[1], UNKNOWN), tokens.pop(0)[1:-1])
        case [_, *_]:
            value = variables.get(tokens.pop(0), UNKNOWN)
        case _:
            return UNKNOWN
    if tokens[:1] == ["+"]:
        del tokens[0]
        value += _javascript_value(tokens, variables)
    if UNKNOWN in value or tokens[:1] in (["."], ["["], ["("], ["?"]):
        return UNKNOWN
    return _as_path(value)
