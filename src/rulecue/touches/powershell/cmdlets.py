"""Describes the cmdlets that are understood: their aliases, their parameters, and what they do to files."""

import glob
import os
import re

from rulecue.core.records import Record
from rulecue.touches.disk import VirtualDisk, has_wildcard, locate
from rulecue.touches.model import ALTER, APPEND, PUT, UNKNOWN, absolute

# Windows has all of these aliases. On other systems `rm` or `cp` is the program, which does much the same.
_ALIASES = {
    "get-content": "gc cat type",
    "select-string": "sls",
    "set-content": "sc",
    "add-content": "ac",
    "clear-content": "clc",
    "tee-object": "tee",
    "new-item": "ni",
    "mkdir": "md",
    "remove-item": "ri rm del erase rd rmdir",
    "copy-item": "cpi cp copy",
    "move-item": "mi mv move",
    "rename-item": "rni ren",
    "set-location": "sl cd chdir",
    "push-location": "pushd",
    "pop-location": "popd",
    "get-location": "gl pwd",
    "get-childitem": "gci ls dir",
    "write-output": "echo write",
    "foreach-object": "% foreach",
    "where-object": "? where",
    "select-object": "select",
    "sort-object": "sort",
}
FULL_NAMES = {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()}
# A command changes no file if its name matches this.
HARMLESS = (
    r"(get|test|select|where|sort|group|measure|compare|format|write|convert\w*|resolve|split|join)-\w+"
    r"|out-(null|host|string)|start-sleep|set-strictmode|new-guid|gi|gcm|ft|fl|measure|exit|throw"
)


class CmdletSignature(Record):
    """The parameters of a cmdlet. One that ends in `=` takes a value, and `|` separates its spellings."""

    # These can be given by position, in this order.
    positional: str
    named: str = ""


_COMMON = "LiteralPath|PSPath|LP= Force Encoding= WhatIf|wi Confirm|cf ErrorAction|ea= Verbose|vb"
_CONTENT = CmdletSignature("Path= Value=", "NoNewline")
SIGNATURES = {
    "get-content": CmdletSignature("Path=", "Raw TotalCount|First|Head= Tail|Last= ReadCount="),
    "import-csv": CmdletSignature("Path= Delimiter="),
    "select-string": CmdletSignature("Pattern= Path=", "Context= SimpleMatch CaseSensitive List NotMatch AllMatches"),
    "set-content": _CONTENT,
    "add-content": _CONTENT,
    "clear-content": CmdletSignature("Path="),
    "out-file": CmdletSignature("Path|FilePath= Encoding=", "InputObject= Append NoNewline Width="),
    "tee-object": CmdletSignature("Path|FilePath=", "InputObject= Append"),
    "new-item": CmdletSignature("Path=", "Name= Value= ItemType|Type="),
    "mkdir": CmdletSignature("Path="),
    "remove-item": CmdletSignature("Path=", "Recurse"),
    "copy-item": CmdletSignature("Path= Destination=", "Recurse"),
    "move-item": CmdletSignature("Path= Destination="),
    "rename-item": CmdletSignature("Path= NewName="),
    "set-location": CmdletSignature("Path="),
    "push-location": CmdletSignature("Path="),
    "pop-location": CmdletSignature(""),
    "resolve-path": CmdletSignature("Path="),
    "convert-path": CmdletSignature("Path="),
    "join-path": CmdletSignature("Path= ChildPath="),
}


def bind(signature: CmdletSignature, arguments: list[str | list[str]]) -> dict[str, list[str]] | None:
    """Return the values of a cmdlet's parameters by their full names, or None if the arguments do not fit.

    An argument is either the name of a parameter, as in "-Path" or "-Path:", or a list of values.
    """
    values, unnamed = {}, []
    rest = iter(arguments)
    for argument in rest:
        if isinstance(argument, list):
            unnamed.append(argument)
            continue
        parameter = _find_parameter(argument.strip("-:").lower(), signature)
        value = next(rest, "") if parameter.endswith("=") or argument.endswith(":") else ["True"]
        if not parameter or isinstance(value, str):
            return None
        values[_full_name(parameter)] = value
    taken = {*values, "Path"} if "LiteralPath" in values else {*values}
    free = [name for name in map(_full_name, signature.positional.split()) if name not in taken]
    if len(unnamed) > len(free):
        return None
    return values | dict(zip(free, unnamed, strict=False))


def _full_name(parameter: str) -> str:
    return parameter.removesuffix("=").partition("|")[0]


def _find_parameter(written: str, signature: CmdletSignature) -> str:
    """Return the parameter that has this spelling, or else the first that starts with it, or else ""."""
    parameters = f"{signature.positional} {signature.named} {_COMMON}".split()
    spellings = {
        spelling: parameter for parameter in parameters for spelling in parameter.lower().removesuffix("=").split("|")
    }
    starting = [parameter for spelling, parameter in spellings.items() if spelling.startswith(written)]
    return spellings.get(written) or "".join(starting[:1])


def with_slashes(name: str) -> str:
    """Return a path with forward slashes and with `~` expanded, as PowerShell reads it on every system."""
    name = name.replace("\\", "/")
    return os.path.expanduser(name) if name == "~" or name.startswith("~/") else name


def as_lines(values: list[str], end: str = "\n") -> str:
    """Join values into one text, with `end` after each."""
    return "".join(value + end for value in values)


class CmdletCall(Record):
    """A cmdlet whose arguments have been bound to its parameters."""

    name: str
    values: dict[str, list[str]]
    piped: list[str]
    cwd: str
    disk: VirtualDisk

    def run(self) -> list[str]:
        """Record what the cmdlet does to files, and return its output."""
        match self.name:
            case "get-content" | "import-csv" | "select-string":
                return self._read()
            case "resolve-path" | "convert-path":
                return [absolute(name, self.cwd) or UNKNOWN for name in self.paths()]
            case "join-path":
                return [f"{folder}/{self._text('ChildPath')}" for folder in self.values.get("Path", self.piped)]
            case _ if self._is_on("WhatIf"):
                return []
            case "new-item" | "mkdir":
                self._create()
                return [UNKNOWN]
            case "remove-item":
                for name in self.paths():
                    self.disk.remove(name, self.cwd, recursive=self._is_on("Recurse"))
            case "copy-item" | "move-item" | "rename-item":
                self._transfer()
            case _:
                self._write()
        return self.piped if self.name == "tee-object" else []

    def paths(self) -> list[str]:
        """Return the files named by -LiteralPath, by -Path, or else by the pipeline."""
        names = []
        for name in map(with_slashes, self.values.get("LiteralPath", self.values.get("Path", self.piped))):
            # NUL discards its input, and Env:PATH or HKLM:/Software is an item of another kind.
            if name.lower() == "nul" or re.match(r"[A-Za-z]{2,}:", name):
                continue
            is_literal = "LiteralPath" in self.values or self.name in ("new-item", "mkdir")
            if is_literal or UNKNOWN in name or not has_wildcard(name):
                names.append(name)
            else:
                # Brackets are wildcards too, unless a backtick escapes them.
                names += self.disk.glob(re.sub(r"`(.)", lambda escaped: glob.escape(escaped[1]), name), self.cwd)
        return names

    def _text(self, parameter: str) -> str:
        return with_slashes(" ".join(self.values.get(parameter, [])))

    def _is_on(self, switch: str) -> bool:
        return self.values.get(switch, ["False"]) != ["False"]

    def _read(self) -> list[str]:
        # Select-String searches piped text itself, and does not take it for paths.
        names = self.replace(piped=[]).paths() if self.name == "select-string" else self.paths()
        for name in names:
            self.disk.read(name, self.cwd)
        if self.name == "get-content" and len(names) == 1 and set(self.values) <= {"Path", "LiteralPath"}:
            return self.disk.text_of(names[0], self.cwd).removesuffix("\n").split("\n")
        return [UNKNOWN]

    def _write(self) -> None:
        lines = self.values.get("Value", self.values.get("InputObject", self.piped))
        text = as_lines(lines, end="" if self._is_on("NoNewline") else "\n")
        action = APPEND if self.name == "add-content" or self._is_on("Append") else PUT
        for name in self.paths():
            self.disk.write(action, name, self.cwd, "" if self.name == "clear-content" else text)

    def _create(self) -> None:
        kind = "directory" if self.name == "mkdir" else self._text("ItemType").lower() or "file"
        names = self.paths() if "Path" in self.values else []
        if "Name" in self.values:
            names = [f"{folder}/{self._text('Name')}" for folder in names or ["."]]
        for name in names or [UNKNOWN]:
            path = locate(name, self.cwd)
            if "directory".startswith(kind):
                self.disk.make_folder(path)
            elif not "file".startswith(kind):
                self.disk.write(ALTER, name, self.cwd)
            elif self.disk.is_file(path) and not self._is_on("Force"):
                # The cmdlet would fail, but a call that is read after it has run finds the file that it created.
                self.disk.write(APPEND, name, self.cwd)
            else:
                self.disk.write(PUT, name, self.cwd, as_lines(self.values.get("Value", self.piped), end=""))
                self.disk.make_folder(os.path.dirname(path or ""))

    def _transfer(self) -> None:
        for name in self.paths():
            if self.name == "rename-item":
                folder = UNKNOWN if UNKNOWN in name else os.path.dirname(name.rstrip("/")) or "."
                new_name = f"{folder}/{os.path.basename(self._text('NewName'))}"
            else:
                new_name = self.disk.destination(name, self._text("Destination") or ".", self.cwd)
            if self.name == "copy-item":
                self.disk.copy(name, new_name, self.cwd, recursive=self._is_on("Recurse"))
            else:
                self.disk.move(name, new_name, self.cwd)
