"""`rulecue preview`."""

import json
import subprocess

import pytest

from tests.commands.samples import TOPICS
from tests.support.agents import Agent
from tests.support.repo import INIT_SETTINGS
from tests.support.samples import LONG

pytestmark = pytest.mark.usefixtures("small_project")


@pytest.mark.parametrize("host", [None, "claude", "codex", "pi"])
def test_preview_is_exactly_what_the_hook_sends_and_leaves_no_trace(repo, host):
    repo.config(**INIT_SETTINGS)
    repo.rule("long", "src/**", LONG)
    pages = repo.json("preview", "src/api/users.ts", *[f"--host={host}"] * bool(host))["pages"]
    assert repo.snapshot(repo.home) == {}
    agent = Agent(repo, host or "claude")
    answers = [(agent.write if host else agent.read)("src/api/users.ts") for _ in range(4)]
    sent = [(answer.denial, answer.context, len(answer.text)) for answer in answers if answer.text]
    assert [(page["denial"], page["context"], page["chars"]) for page in pages] == sent
    assert "Point 599" in "".join(page["denial"] + page["context"] for page in pages)


def test_preview_shows_no_hold_that_the_hook_would_not_make(repo):
    repo.config(tools=["Read"], hold=True)
    repo.rule("only", "only/**")
    assert repo.json("preview", "only/a.ts", "--host", "codex")["pages"] == []
    assert "RULE-only" in repo.json("preview", "only/a.ts")["pages"][0]["context"]


def test_preview_opens_with_what_becomes_of_each_rule(repo):
    repo.config(max_total_chars=3000, max_spec_chars=2000)
    repo.rule("long", "src/**", LONG)
    report = repo.json("preview", "src/api/users.ts", "--host", "pi")
    outcomes = [(rule["path"], rule["outcome"]) for rule in report["rules"]]
    assert outcomes == [(".trellis/spec/api.md", "whole"), (".trellis/spec/long.md", "cut")]
    lines = repo.run("preview", "src/api/users.ts", "--host", "pi").stdout.split("\n")
    assert lines[0] == f"src/api/users.ts, written in Pi: 2 rules, {report['chars']:,} characters in 1 page, held once"
    assert [line.split()[0] for line in lines[2:4]] == ["whole", "cut"]


def test_preview_sends_a_folder_to_explain(repo):
    assert "rulecue explain" in repo.run("preview", "src", status=1).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_edit_from_a_file_or_from_stdin_is_the_same_as_one_on_the_command_line(repo, tmp_path, encoding):
    repo.rule("logs", "src/**", "Use the logger.\n<!-- rulecue: forbid: ^console\\.log -->")
    edit = tmp_path / "edit.txt"
    edit.write_bytes("console.log('é')\r\nrun()".encode(encoding))

    typed = repo.json("preview", "src/api/users.ts", "--text", "console.log('é')\nrun()")
    command = [repo.program, "preview", "src/api/users.ts", "--json", "--edit", "-"]
    piped = subprocess.check_output(command, input=edit.read_bytes(), cwd=repo.root, env=repo.env)

    assert len(typed["findings"]) == 1
    assert repo.json("preview", "src/api/users.ts", "--edit", edit) == json.loads(piped) == typed


def test_an_edit_that_cannot_be_read_is_named(repo):
    repo.write("latin.txt", "café".encode("latin-1"))
    assert "latin.txt: its encoding" in repo.run("preview", "src/a.ts", "--edit", "latin.txt", status=1).stderr
    assert "nowhere.txt" in repo.run("preview", "src/a.ts", "--edit", "nowhere.txt", status=1).stderr


def test_preview_says_which_words_or_mark_chose_each_section(repo):
    repo.config(**INIT_SETTINGS | {"search": [".trellis/spec/"]})
    repo.write(".trellis/spec/pay/topics.md", f"## Secrets\n<!-- rulecue: first -->\nLog no key.\n\n{TOPICS}")
    repo.write(".trellis/spec/web/colours.md", "## Palette\n\nPrefer muted shades.")
    arguments = ("preview", "lib/new.py", "--text", "issue_partial_refund(entry)")

    (rule,) = repo.json(*arguments)["rules"]

    reasons = {section["title"]: section["why"] for section in rule["sections"]}
    assert (rule["path"], rule["searched"]) == (".trellis/spec/pay/topics.md", True)
    assert reasons.keys() == {"Secrets", "Refunds"}
    assert "`first`" in reasons["Secrets"] and "refund" in reasons["Refunds"]
    assert "  Refunds (lines 5-7, " in repo.run(*arguments).stdout
