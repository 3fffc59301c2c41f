"""Follows a PowerShell command line without running it.

Every value is a list of strings. Operators are not evaluated, and code that is not understood makes the call a script.
"""

import os
import re
from collections.abc import Sequence

from rulecue.core.events import SHELL
from rulecue.touches import model
from rulecue.touches.disk import locate
from rulecue.touches.model import UNKNOWN, UNKNOWN_WORD, ExpandedCommand, ShellScript
from rulecue.touches.powershell import cmdlets, parser
from rulecue.touches.powershell.cmdlets import CmdletCall, as_lines, with_slashes
from rulecue.touches.powershell.parser import PipelineStage, PowerShellParser, PowerShellStatement, Word, WordPiece
from rulecue.touches.programs import ProgramRunner, find_start_folder
from rulecue.touches.programs.printing import printed

_KEYWORDS = ("if", "elseif", "else", "try", "catch", "finally", "while", "for", "do", "foreach")
_HARMLESS_METHOD = (
    r"(?i).*(\.(replace|trim\w*|split|substring|to(string|lower|upper)|contains|(starts|ends)with|indexof|pad\w+)"
    r"|encoding\]::new)"
)
_FILE_METHOD = r"(?i)\[(?:system\.)?io\.file\]::(read|write|append)all(text|lines)"


def follow(script: ShellScript, runner: ProgramRunner) -> None:
    """Record what a PowerShell script does."""
    if re.match(r"\s*(?:cd [^\n&]+&&\s*)?apply_?patch\s*<<", script.code):
        # PowerShell has no here-documents, but Codex applies this form itself, whichever shell it has.
        runner.run_script(script.replace(language=SHELL))
    else:
        _PowerShellWalker(runner, script.cwd).script(script.code)


def started_in(command: str, ended_in: str) -> str:
    """Return the folder, at or above `ended_in`, from which the command's `cd`s lead there."""
    return find_start_folder(ended_in, lambda folder, runner: _PowerShellWalker(runner, folder).script(command))


def _bare_text(argument: list[Word]) -> str:
    """Return the text of an argument that is one unquoted word, or "" for any other."""
    match argument:
        case [[WordPiece(kind=parser.BARE, text=text)]]:
            return text
    return ""


class _PowerShellWalker:
    def __init__(self, runner: ProgramRunner, cwd: str) -> None:
        self._runner = runner
        self._disk = runner.disk
        self._started_in = self._cwd = cwd
        self._pushed: list[str] = []
        self._variables = {"true": ["True"], "false": ["False"], "home": [os.path.expanduser("~")]}
        self._variables |= {name: [f"/{model.TEMPORARY}"] for name in ("env:temp", "env:tmp", "env:tmpdir")}

    def script(self, code: str) -> str:
        """Follow code and return the folder that it ends in. As in PowerShell, all is parsed before any of it runs."""
        if UNKNOWN in code:
            self._disk.has_unknown_writes = True
        code = code.replace("\r\n", "\n").replace(UNKNOWN_WORD, "$(Get-Random)").replace(UNKNOWN, "${?}")
        self._output(PowerShellParser(code, self._runner.tokens).statements())
        return self._cwd

    def _output(self, statements: Sequence[PowerShellStatement]) -> list[str]:
        """Follow statements, and return the values that they print."""
        output = []
        for statement in statements:
            if statement.follows_failure:
                output += self._branch([statement.replace(follows_failure=False)])
                continue
            piped: list[str] = []
            for stage in statement.stages:
                piped = self._redirect(stage, self._stage(stage, piped))
            if statement.variable:
                self._variables[statement.variable] = piped if statement.operator == "=" else [UNKNOWN]
            else:
                output += piped
        return output

    def _branch(self, statements: Sequence[PowerShellStatement]) -> list[str]:
        """Follow code that may run any number of times, and then forget the variables and folder that it changed."""
        variables, cwd, changes = dict(self._variables), self._cwd, len(self._disk.changes)
        self._disk.branch_depth += 1
        output = self._output(statements)
        self._disk.branch_depth -= 1
        changed = [name for name, value in self._variables.items() if variables.get(name) != value and name != "null"]
        self._variables |= {name: [UNKNOWN] for name in changed}
        if self._cwd != cwd:
            self._cwd, self._pushed = UNKNOWN, []
        if (changed or self._cwd != cwd) and len(self._disk.changes) > changes:
            # A later turn of a loop could write other files.
            self._disk.has_unknown_writes = True
        return [UNKNOWN] if output else []

    def _for_each(self, variable: str, values: list[str], block: WordPiece) -> list[str]:
        output = []
        for value in values:
            self._variables[variable] = [value]
            output += self._branch(block.statements)
        return output

    def _redirect(self, stage: PipelineStage, output: list[str]) -> list[str]:
        """Write a stage's output to the files that it is redirected to, and return what is left for the pipeline."""
        for operator, target in stage.redirects:
            takes_output = operator.rstrip(">") in ("", "1", "*")
            values = {"Path": self._word(target), "Append": [str(operator.endswith(">>"))]}
            CmdletCall("out-file", values, output if takes_output else [UNKNOWN], self._cwd, self._disk).run()
            if takes_output:
                output = []
        return output

    def _stage(self, stage: PipelineStage, piped: list[str]) -> list[str]:
        self._runner.count_step()
        first, *rest = stage.arguments
        start = first[0][0]
        if stage.is_invoked or (start.kind == parser.BARE and not re.match(r"[-+!\[]|\d+\b", start.text)):
            if _bare_text(first).lower() in _KEYWORDS and not piped:
                return self._control_flow(stage.arguments)
            return self._command(" ".join(self._values(first)), rest, piped)
        pieces = [piece for argument in stage.arguments for word in argument for piece in word]
        if any(piece.kind == parser.BARE and "=" in piece.text for piece in pieces):
            # This assigns to a property, to an element or to several variables.
            self._disk.has_unknown_writes = True
            self._variables |= {piece.text: [UNKNOWN] for piece in pieces if piece.kind == parser.VARIABLE}
        values = [self._values(argument) for argument in stage.arguments]
        if not rest and all(len(word) == 1 and word[0].kind != parser.BARE for word in first):
            return values[0]
        # Numbers are left unknown, so that `$i++` needs no tracking.
        return [UNKNOWN_WORD if _bare_text(first).isdecimal() and not rest else UNKNOWN]

    def _control_flow(self, arguments: list[list[Word]]) -> list[str]:
        """Follow the conditions and the blocks of `if`, `try` or a loop."""
        match arguments:
            case [_, [[WordPiece(statements=[head])]], [[block]]] if _bare_text(arguments[0]).lower() == "foreach":
                variable, *source = head.stages[0].arguments
                if len(source) > 1:
                    # The word after the variable is `in`.
                    stages = [head.stages[0].replace(arguments=source[1:]), *head.stages[1:]]
                    return self._for_each(variable[0][0].text, self._output([head.replace(stages=stages)]), block)
        output = []
        for piece in [piece for argument in arguments for word in argument for piece in word]:
            if piece.kind in (parser.GROUP, parser.BLOCK):
                output += self._branch(piece.statements)
            elif piece.text.lower() not in _KEYWORDS and not piece.text.startswith("["):
                # Another statement follows on the same line without a semicolon.
                self._disk.has_unknown_writes = True
        return output

    def _values(self, argument: list[Word]) -> list[str]:
        return [value for word in argument for value in self._word(word)]

    def _word(self, word: Word) -> list[str]:
        if len(word) == 1:
            return self._piece(word[0])
        text = ""
        for position, piece in enumerate(word):
            if piece.kind == parser.CALL:
                self._call_method(word[position - 1].text, piece.statements)
            else:
                text += " ".join(self._piece(piece))
        has_member = word[0].kind != parser.BARE and word[1].kind == parser.BARE and word[1].text[0] in ".["
        if has_member or any(piece.kind == parser.CALL for piece in word):
            return [UNKNOWN]
        return [text]

    def _piece(self, piece: WordPiece) -> list[str]:
        match piece.kind:
            case parser.VARIABLE:
                values = {"pwd": [self._cwd], "null": []}.get(piece.text, self._variables.get(piece.text, [UNKNOWN]))
            case parser.STRING:
                values = ["".join(" ".join(self._piece(inner)) for inner in piece.pieces)]
            case parser.GROUP:
                values = self._output(piece.statements)
            case _ if piece.kind == parser.BLOCK or (piece.kind == parser.BARE and re.fullmatch(r"@\w+", piece.text)):
                # A script block, a table or a splatted variable could make the command do anything.
                self._disk.has_unknown_writes = True
                values = [UNKNOWN]
            case _:
                values = [piece.text]
        self._runner.characters.spend(sum(len(value) + 1 for value in values))
        return values

    def _call_method(self, name: str, statements: Sequence[PowerShellStatement]) -> None:
        """Follow a method's arguments, and record the read or write if it is one such as [IO.File]::WriteAllText."""
        method = re.fullmatch(_FILE_METHOD, name)
        match statements:
            case [PowerShellStatement(stages=[PipelineStage(arguments=[first, *rest])])] if method:
                arguments = [self._word(word) for word in first]
                if rest:
                    # An operator follows, so the last of these is only the start of an argument.
                    arguments[-1] = [UNKNOWN]
                for argument in rest:
                    self._values(argument)
                path, lines, *_ = [*arguments, [UNKNOWN]]
                self._use_file(method[1].lower(), path, as_lines(lines, "\n" if method[2].lower() == "lines" else ""))
                return
        self._output(statements)
        if not re.fullmatch(_HARMLESS_METHOD, name):
            self._disk.has_unknown_writes = True

    def _use_file(self, verb: str, path: list[str], text: str) -> None:
        # .NET knows nothing of Set-Location, so its paths start from the folder that PowerShell was started in.
        name = with_slashes(" ".join(path))
        if verb == "read":
            self._disk.read(name, self._started_in)
        else:
            self._disk.write(model.APPEND if verb == "append" else model.PUT, name, self._started_in, text)

    def _command(self, written: str, given: list[list[Word]], piped: list[str]) -> list[str]:
        """Follow a cmdlet or a program, and return its output."""
        if written.lower() == "cd..":
            written, given = "cd", [[[WordPiece(parser.BARE, "..")]]]
        name = cmdlets.FULL_NAMES.get(written.lower(), written.lower())
        has_block = any(argument[0][0].kind == parser.BLOCK for argument in given)
        # Without a block, ForEach-Object calls a method of each item, such as `Delete`.
        is_harmless = re.fullmatch(cmdlets.HARMLESS, name) or (name == "foreach-object" and has_block)
        arguments: list[str | list[str]] = []
        for argument in given:
            if is_harmless and argument[0][0].kind == parser.BLOCK:
                self._for_each("_", piped or [UNKNOWN], argument[0][0])
            elif re.fullmatch(r"-[A-Za-z]\w*:?", _bare_text(argument)):
                arguments.append(_bare_text(argument))
            else:
                arguments.append(self._values(argument))
        words = [word for argument in arguments for word in ([argument] if isinstance(argument, str) else argument)]
        signature = cmdlets.SIGNATURES.get(name)
        if signature and (values := cmdlets.bind(signature, arguments)) is not None:
            output = self._cmdlet(CmdletCall(name, values, piped, self._cwd, self._disk))
        elif is_harmless:
            output = self._harmless_output(name, words, piped)
        elif signature and not any(re.fullmatch("-[a-z]{2}", word) for word in words):
            # Some parameter is not understood. With options such as `-rf`, the system's program is meant instead.
            self._disk.has_unknown_writes = True
            output = [UNKNOWN]
        else:
            return self._program(written, words, piped)
        self._runner.commands += [(written, *words), (name, *words)]
        return output

    def _harmless_output(self, name: str, words: list[str], piped: list[str]) -> list[str]:
        if name == "write-output" and not any(re.fullmatch(r"-\w+", word) for word in words):
            return words + piped
        if name == "get-location":
            return [self._cwd]
        if name in ("write-host", "out-null"):
            return []
        return [UNKNOWN_WORD if name in ("get-date", "get-random", "new-guid") else UNKNOWN]

    def _cmdlet(self, call: CmdletCall) -> list[str]:
        if not call.name.endswith("-location"):
            return call.run()
        if call.name == "pop-location":
            self._cwd = self._pushed.pop() if self._pushed else UNKNOWN
            return []
        if call.name == "push-location":
            self._pushed.append(self._cwd)
        names = call.paths()
        folder = locate(names[0], self._cwd) if len(names) == 1 and names != ["-"] else None
        if folder and not self._disk.may_be_folder(folder):
            self._disk.failed_to_enter_folder = True
        else:
            self._cwd = folder or UNKNOWN
        return []

    def _program(self, name: str, arguments: list[str], piped: list[str]) -> list[str]:
        # On Windows a backslash separates folders for a program too. A text of several lines is not a path.
        words = [word if "\n" in word else with_slashes(word) for word in [name, *arguments]]
        command = ExpandedCommand(words, self._cwd, as_lines(piped) if piped else UNKNOWN)
        output = printed(command, self._disk)
        changes = len(self._disk.changes)
        self._runner.run(command)
        if any(set(change.file) & set("*?") for change in self._disk.changes[changes:]):
            # The program or the system expands this wildcard, so the real files are not known.
            self._disk.has_unknown_writes = True
        return output.splitlines()
