"""What plain `rulecue check` says of a rule's checks, and what makes it fail."""

import subprocess

import pytest


def problems(repo, *lines, status=0):
    repo.write("svc/a.py")
    repo.rule("svc", "svc/*.py", "\n".join(["No.", "<!-- rulecue:", *lines, "-->"]))
    return [(each["level"], each["code"], each["line"]) for each in repo.json("check", status=status)["findings"]]


def test_true_examples_pass(repo):
    check = [r"forbid: print\(", "unless: stderr", "bad: print(1)", "good: print(1, file=stderr)", "good: # print(1)"]
    assert problems(repo, *check, "frozen: svc/*.py", "bad: svc/a.py", "good: svc/a.txt") == []


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["forbid: print", "bad: echo", "good: print"], [("error", "example", 7), ("error", "example", 8)]),
        (["forbid: print", "unless: 1", "bad: print(1)"], [("error", "example", 8)]),
        (["forbid: print(", "bad: print(1)"], [("error", "expression", 6)]),
        (["forbid: print", "unless: [a"], [("error", "expression", 7)]),
        (["forbid: ^(a|a)+$", f"good: {'a' * 60}!"], [("error", "expression", 6)]),
    ],
)
def test_a_wrong_example_or_expression_is_an_error_at_its_line(repo, lines, expected):
    assert problems(repo, *lines, status=1) == expected


def test_a_check_that_cannot_mean_what_it_says_is_a_warning(repo):
    assert problems(repo, "forbid: print|") == [("warning", "expression", 6)]
    assert problems(repo, "frozen: svc/**", "unless: x") == [("warning", "directive", 7)]


def test_patterns_that_match_no_file_get_a_note(repo):
    assert problems(repo, "frozen: svc/*.sql", "forbid: x", "in: svcs/**") == [
        ("note", "no-match", 6),
        ("note", "no-match", 8),
    ]


def test_fail_on_chooses_what_fails(repo):
    problems(repo, "forbid: print|")
    repo.run("check", "--fail-on", "example,expression", status=1)
    problems(repo, "forbid: print", "bad: echo", status=1)
    repo.run("check", "--fail-on", "expression", "--fail-on", "drift")
    repo.run("check", "--fail-on", "expression", "--strict", status=1)
    assert "did you mean `example`?" in repo.run("check", "--fail-on", "exampel", status=2).stderr


def test_check_fails_even_when_its_reader_leaves_early(repo):
    repo.rule("svc", "svc/**", "No.\n<!-- rulecue: forbid: print -->")
    repo.write("svc/a.py", "print(1)\n" * 3000)
    line = "set -o pipefail; rulecue check --diff | head -1"
    done = subprocess.run(["bash", "-c", line], cwd=repo.root, env=repo.env, capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.parametrize("key", ["forbid", "frozen"])
def test_a_check_in_the_frontmatter_is_reported_with_its_line(repo, key):
    repo.write("svc/a.py")
    repo.write(".trellis/spec/svc.md", f"---\npaths: svc/*.py\n{key}: svc\n---\nNo.\n")
    assert [(each["code"], each["line"]) for each in repo.json("check")["findings"]] == [("directive", 3)]
