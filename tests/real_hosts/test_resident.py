"""The resident mode in Claude Code and Codex."""

import pytest

from tests.real_hosts.steps import HELD, prompt, read, shell, step, write
from tests.real_hosts.test_eight_checks import play_and_check
from tests.support.repo import INIT_SETTINGS

pytestmark = pytest.mark.real_host
RESIDENT = ["--resident"]
both_hosts = pytest.mark.parametrize("host", ["claude", "codex"])


def watch_starts(lab):
    """Puts a script in rulecue's place on PATH, and returns the file where it notes each start's id and arguments."""
    starts = lab.folder / "starts"
    lab.remove_rulecue()
    (lab.bin / "rulecue").write_text(f'#!/bin/sh\necho $$ "$@" >> {starts}\nexec {lab.repo.program} "$@"\n')
    (lab.bin / "rulecue").chmod(0o755)
    return starts


@pytest.mark.parametrize("host", ["claude", "codex", "codex-code"])
def test_eight_checks_with_no_process_but_the_server(lab, host):
    lab.init(host, options=RESIDENT)
    starts = watch_starts(lab)
    play_and_check(lab, host)
    assert all(line.endswith("--resident") for line in starts.read_text().splitlines())
    for complaint in ("hook_no_verdict", '"outcome":"error"', " Failed", "warning: clamping"):
        assert complaint not in lab.output


@both_hosts
def test_eight_checks_beside_the_project_s_command_hooks(lab, host):
    lab.init(host)
    lab.init(host, options=RESIDENT)
    play_and_check(lab, host)


@both_hosts
def test_it_works_from_a_subfolder_and_the_model_is_offered_nothing(lab, host):
    lab.repo.rule("api", "api/**")
    lab.repo.write("api/old.txt")
    lab.init(host, options=RESIDENT)
    steps = [step("start", write("api/a.txt")), step("held")]
    seen = lab.play(host, steps, cwd=lab.repo.root / "api")
    assert "rulecue-hook" not in seen["start"]["text"] and "rulecue_hook" not in seen["start"]["text"]
    assert "RULE-api" in seen["held"]["text"] and "api/a.txt" not in seen["held"]["files"]


@both_hosts
def test_a_missing_server_blocks_no_call(lab, host):
    lab.repo.rule("api", "api/**")
    lab.init(host, options=RESIDENT)
    lab.remove_rulecue()
    assert "api/a.txt" in lab.play(host, [step("start", write("api/a.txt")), step("end")])["end"]["files"]


@pytest.mark.parametrize(("host", "has_command_hooks"), [("claude", False), ("codex", False), ("codex", True)])
def test_a_server_that_died_blocks_no_call(lab, host, has_command_hooks):
    """Claude Code starts another. Codex does not, so rules come only from command hooks."""
    lab.repo.rule("api", "api/**")
    if has_command_hooks:
        lab.init(host)
    lab.init(host, options=RESIDENT)
    starts = watch_starts(lab)
    kill = shell(f"kill -9 $(grep -e --resident {starts} | tail -1 | cut -d' ' -f1)")
    a_write = write("api/a.txt")
    seen = lab.play(host, [step("start", kill), step("dead", a_write), step("again", a_write), step("end")])
    assert "api/a.txt" in seen["end"]["files"]
    assert (HELD in seen["again"]["text"]) == (host == "claude" or has_command_hooks)


def test_a_large_hold_arrives_whole_in_codex(lab):
    for name in range(12):
        lab.repo.rule(f"long{name}", "api/**", "\n\n".join(f"{name} {line} {'规则' * 20}." for line in range(70)))
    lab.repo.config(**INIT_SETTINGS, max_whole_chars=0)
    lab.init("codex", options=RESIDENT)
    text = lab.play("codex", [step("start", write("api/a.txt")), step("held")])["held"]["text"]
    assert text.count("<spec-context") == text.count("</spec-context>") >= 3
    assert "truncated" not in text.partition("<spec-context")[2].rpartition("</spec-context>")[0]


@pytest.mark.parametrize(("host", "forgetting"), [("claude", "/clear"), ("codex", "/undo")])
def test_a_rule_comes_again_once_the_person_has_dropped_it(lab, host, forgetting):
    lab.repo.rule("api", "api/**")
    lab.repo.write("api/old.txt")
    lab.init(host, options=RESIDENT)
    clearing = [prompt(forgetting), prompt("Go on.")] if host == "claude" else [prompt(forgetting)]
    steps = [step("start", read("api/old.txt")), step("sent"), *clearing]
    seen = lab.play(host, [*steps, step("forgotten", write("api/a.txt")), step("held")])
    assert [seen[label]["text"].count("RULE-api") for label in ("sent", "forgotten", "held")] == [1, 0, 1]
    assert '"outcome":"error"' not in lab.output


def test_copilot_is_not_disturbed_by_claude_code_s_entries(lab):
    lab.repo.rule("api", "api/**")
    lab.repo.write("api/old.txt")
    lab.init("claude", options=RESIDENT)
    assert "api/a.txt" in lab.play("copilot", [step("start", write("api/a.txt")), step("end")])["end"]["files"]
