"""Checks, `commands` and the look after a script, in real Claude Code and real Codex."""

import pytest

from tests.real_hosts.steps import HELD, edit, read, shell, step, write

pytestmark = [pytest.mark.real_host, pytest.mark.parametrize("host", ["claude", "codex"])]
# The scripted model writes the word "new".
CHECKED = "RULE-api.\n\nSay nothing novel.\n<!-- rulecue: forbid: ^new$ -->"


def test_a_write_that_breaks_a_check_waits_for_its_finding_and_its_retry_lands(lab, host):
    lab.repo.rule("api", "api/**", CHECKED)
    lab.repo.write("api/a.txt")
    lab.init(host)
    breaking = edit("api/a.txt"), write("api/b.txt"), shell("echo new > api/c.txt")
    seen = lab.play(
        host,
        [
            step("start", read("api/a.txt")),
            step("has the rule", *breaking),
            step("held", *breaking),
            step("retried", shell("echo new >> api/a.txt")),
            step("end"),
        ],
    )
    assert "RULE-api" in seen["has the rule"]["text"]
    assert seen["held"]["files"] == {"api/a.txt": "old\n"}
    for name in "abc":
        finding = f'<spec-finding file="api/{name}.txt" line="1" spec=".trellis/spec/api.md">\nSay nothing novel.'
        assert seen["held"]["text"].count(finding) == seen["retried"]["text"].count(finding) == 1
    assert seen["retried"]["files"] == {f"api/{name}.txt": "new\n" for name in "abc"}
    assert seen["end"]["files"]["api/a.txt"] == "new\nnew\n"
    assert '<spec-finding file="api/a.txt" line="2"' in seen["end"]["text"]
    assert seen["end"]["text"].count(HELD) == seen["held"]["text"].count(HELD)
    assert "rulecue: forbid" not in seen["end"]["text"]
    assert "kept" in lab.repo.run("log").stdout


def test_a_scripts_write_brings_its_rule_and_finding_and_a_commit_waits_for_its_rule(lab, host):
    lab.repo.rule("api", "api/**", CHECKED)
    lab.repo.write(".trellis/spec/commit.md", "<!-- rulecue: commands: git commit -->\nRULE-commit.\n")
    lab.repo.write("gen.sh", "echo new >> api/a.txt\necho more >> api/mine.txt\n")
    lab.repo.write("api/a.txt")
    lab.init(host)
    lab.repo.commit()
    lab.repo.write("api/mine.txt", "new\n")
    commit = shell("git -c user.name=T -c user.email=t@example.invalid commit -qam Work; echo done > done.txt")
    seen = lab.play(host, [step("start", shell("sh gen.sh")), step("ran", commit), step("held", commit), step("end")])
    text = seen["ran"]["text"]
    assert "RULE-api" in text and "changed while this command ran" in text and HELD not in text
    assert '<spec-finding file="api/a.txt" line="2"' in text and '<spec-finding file="api/mine.txt"' not in text
    assert "RULE-commit" in seen["held"]["text"] and "done.txt" not in seen["held"]["files"]
    assert "done.txt" in seen["end"]["files"]
