"""Splits a program's arguments into options and operands."""

from __future__ import annotations

from rulecue.touches.shell import programs
from rulecue.touches.shell.programs import Program

# These programs pass on everything from their first operand, options included.
_PASS_ON = (programs.WRAPS, programs.FEEDS, programs.DISPATCHES, programs.RUNS_SHELL, programs.RUNS_SCRIPT)


class Arguments:
    def __init__(self, program: Program, words: list[str]) -> None:
        self.options: list[tuple[str, str]] = []
        self.operands: list[str] = []
        # How many operands came before `--`, if there was one.
        self.before_dashes: int | None = None
        valued = f"{program.valued} {program.script} {program.output} {program.into} {program.chdir}".split()
        rest = iter(words)
        for word in rest:
            if word == "--":
                self.before_dashes = len(self.operands)
                self.operands += rest
            elif word.startswith("--"):
                name, equals, value = word.partition("=")
                self.options.append((name, next(rest, "") if name in valued and not equals else value))
            elif word.startswith("-") and word != "-":
                for at, letter in enumerate(word[1:65], 2):
                    name = "-" + letter
                    if name in valued or name in program.attached.split():
                        self.options.append((name, word[at:] or (next(rest, "") if name in valued else "")))
                        break
                    self.options.append((name, ""))
            else:
                self.operands.append(word)
                if program.role in _PASS_ON:
                    self.operands += rest

    def values(self, names: str) -> list[str]:
        wanted = names.split()
        return [value for name, value in self.options if name in wanted]

    def has(self, names: str) -> bool:
        return names == "*" or bool(self.values(names))
