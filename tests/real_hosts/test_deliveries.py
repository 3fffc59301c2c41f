"""The base contract, and life without rulecue, in the real hosts."""

import pytest

from tests.real_hosts.steps import COMPACT, HELD, agent, edit, read, shell, step, write
from tests.support.repo import INIT_SETTINGS

pytestmark = pytest.mark.real_host
FIRST_THREE = ("claude", "codex-code", "opencode")
EVERY_HOST = (*FIRST_THREE, "gemini", "copilot", "pi")


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("host", FIRST_THREE)
def test_the_five_deliveries_and_a_sub_agent(lab, host, source):
    lab.repo.config(refresh_window_seconds=6)
    edited = lab.repo.rule("api", "api/**", "RULE-edited.").read_text()
    lab.repo.rule("api", "api/**")
    lab.repo.write("api/a.txt")
    lab.init(host, source=source)
    touch = read("api/a.txt")
    seen = lab.play(
        host,
        [
            step("start", touch),
            step("first", touch),
            step("second", touch, sleep=6),
            step("late", touch, write={".trellis/spec/api.md": edited}),
            step("edited", agent(step("sub starts", touch), step("sub touched"))),
            COMPACT,
            step("compacted", touch),
            step("end"),
        ],
    )

    def counts(label):
        return [seen[label]["text"].count(text) for text in ("RULE-api", "<spec-ticket", "RULE-edited")]

    assert counts("start") == [0, 0, 0]
    assert counts("first") == counts("second") == [1, 0, 0]
    assert counts("late") == [1, 1, 0]
    assert counts("edited") == [1, 1, 1]
    assert counts("sub starts") == counts("compacted") == [0, 0, 0]
    assert counts("sub touched") == counts("end") == [0, 0, 1]


def assert_held_once(lab, host, rule="RULE-api", **where):
    seen = lab.play(
        host, [step("start", write("api/new.txt")), step("held", write("api/new.txt")), step("end")], **where
    )
    assert rule in seen["held"]["text"]
    assert "api/new.txt" not in seen["held"]["files"]
    assert "api/new.txt" in seen["end"]["files"]
    assert seen["end"]["text"].count(rule) == 1
    return seen


@pytest.mark.parametrize("place", ["subfolder", "worktree"])
@pytest.mark.parametrize("host", ["codex", "opencode-patch"])
def test_the_hold_works_away_from_the_root(lab, host, place):
    lab.repo.rule("api", "api/**")
    lab.repo.write("api/old.txt")
    lab.init(host)
    if place == "subfolder":
        assert_held_once(lab, host, cwd=lab.repo.root / "api")
    else:
        lab.repo.commit()
        lab.repo.git("worktree", "add", lab.folder / "linked")
        assert_held_once(lab, host, root=lab.folder / "linked")


@pytest.mark.parametrize("host", [*EVERY_HOST, "opencode-2", "pi-1"])
def test_a_user_registration_works_from_a_subfolder(lab, host):
    lab.repo.config(hold=True)
    lab.repo.rule("api", "api/**")
    lab.repo.write("api/old.txt")
    lab.init(host, options=["--user"])
    assert_held_once(lab, host, cwd=lab.repo.root / "api")


@pytest.mark.parametrize(
    ("host", "registered"), [*((host, host) for host in (*EVERY_HOST, "opencode-2")), ("copilot", "claude")]
)
def test_without_rulecue_the_host_still_writes(lab, host, registered):
    lab.repo.rule("api", "api/**")
    lab.repo.write("api/old.txt")
    lab.init(registered)
    lab.remove_rulecue()
    seen = lab.play(
        host, [step("start", write("api/new.txt"), edit("api/old.txt"), shell("echo new > api/sh.txt")), step("end")]
    )
    assert seen["end"]["files"] == dict.fromkeys(("api/new.txt", "api/old.txt", "api/sh.txt"), "new\n")
    assert "RULE-api" not in seen["end"]["text"]


@pytest.mark.parametrize("host", [*EVERY_HOST, "opencode-2", "pi-code"])
def test_a_full_hold_arrives_whole(lab, host):
    """As many rules of 9,000 characters as the host's cap has room for."""
    names = {"copilot": "abcd", "claude": "abcde"}.get(host, "abcdef")
    lines = {name: [f'{name} 规则 line {number:03} of "it" \\ is' for number in range(330)] for name in names}
    for name in lines:
        lab.repo.rule(name, "api/**", "\n".join(lines[name]))
    lab.repo.write("api/old.txt")
    lab.repo.config(**INIT_SETTINGS, max_whole_chars=0)
    lab.init(host)
    text = assert_held_once(lab, host, rule=lines["a"][0])["held"]["text"]
    assert all("\n".join(each) in text for each in lines.values())


def test_with_no_configuration_claude_code_is_never_held(lab):
    lab.repo.rule("api", "api/**")
    lab.init("claude")
    (lab.repo.root / ".trellis/config.yaml").unlink()
    seen = lab.play("claude", [step("start", write("api/new.txt")), step("end")])
    assert "api/new.txt" in seen["end"]["files"]
    assert seen["end"]["text"].count("RULE-api") == 1
    assert HELD not in seen["end"]["text"]


def test_a_script_that_reads_and_then_patches_is_held(lab):
    lab.repo.rule("api", "api/**")
    lab.repo.write("api/old.txt")
    lab.init("codex")
    both = read("api/old.txt"), edit("api/old.txt")
    seen = lab.play("codex-code", [step("start", *both), step("held", *both), step("end")])
    assert seen["held"]["files"]["api/old.txt"] == "old\n"
    assert seen["held"]["text"].count("RULE-api") == 1
    assert seen["end"]["files"]["api/old.txt"] == "new\n"


def test_codex_gets_a_cursor_rule_before_its_first_patch(lab):
    lab.repo.write(".cursor/rules/api.mdc", "---\nglobs: **/*.txt\nalwaysApply: false\n---\nRULE-api.\n")
    lab.init("codex")
    assert_held_once(lab, "codex-code")


def test_doctor_sees_codex_before_and_after_its_approval(lab):
    lab.repo.rule("api", "api/**")
    lab.init("codex")
    assert "not trusted" in lab.repo.run("doctor").stdout
    lab.play("codex", [step("end")])
    report = lab.repo.run("doctor").stdout
    assert "round trip delivered" in report
    assert "skipped" not in report
