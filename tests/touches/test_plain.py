"""The short cut for plain command lines gives what the parser and the walker give."""

import random

import pytest

from rulecue.touches.shell import plain

STARTS = ["cat", "rm -r", "sed -i x", "cd", "cd src", "echo", "git add", "tee", "xargs rm", "mkdir", "make", "head"]
STARTS += ["bash -c", "if", "A=1", "exit", "time", "'cat'", "ls", "touch", "2>&1", "mv src/a.py"]
WORDS = ["src/a.py", "src", "a.py", "deep", "'src/my file.py'", '"n m"', "''", "'rm n'", "~", "a~1", "'a'b", "'$x;'"]
WORDS += ["2>&1", "2>/dev/null", "-n", '"$HOME"', "'&&'", "#", "x=y", "说明/读我.md", "'a b' 'c"]
SEPARATORS = [" && ", "; ", " ; ", " | ", " && ", ";", " || ", "\n"]


def test_the_short_cut_changes_nothing(project):
    def essence(found):
        changes = [change.as_tuple() for change in found.changes]
        return found.reads, found.writes, changes, found.commands, found.unexplained, found.rearranges

    chance, taken = random.Random(0), 0
    for _ in range(2000):
        parts = [
            " ".join([chance.choice(STARTS), *chance.choices(WORDS, k=chance.randrange(3))])
            for _ in range(chance.randrange(1, 4))
        ]
        command = chance.choice(SEPARATORS).join(parts)
        if plain.commands(command, str(project.folder)) is not None:
            taken += 1
            assert essence(project.find(command)) == essence(project.find(f"{command} # not plain")), command
    assert taken > 200


@pytest.mark.parametrize(
    "command", ["ls", "git diff HEAD~1", "cd src && pytest -q 2>&1 | tail -5", "rg -n 'a|b' src; git status\n"]
)
def test_everyday_commands_take_it(command, project):
    assert plain.commands(command, str(project.folder))
