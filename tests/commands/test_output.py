"""What all commands share."""

import os
import subprocess

import pytest


@pytest.mark.parametrize(
    ("command", "status"), [("check --strict", 1), ("check --strict --json", 1), ("check", 0), ("match src/a.ts", 0)]
)
def test_a_reader_that_leaves_early_does_not_change_the_exit_status(repo, command, status):
    repo.rule("lost", [f"missing-{number}/**" for number in range(200)] + ["a/** b/**"])
    reader, writer = os.pipe()
    os.close(reader)
    arguments = [repo.program, *command.split()]
    done = subprocess.run(arguments, cwd=repo.root, env=repo.env, stdout=writer, stderr=writer, check=False)
    os.close(writer)
    assert done.returncode == status
