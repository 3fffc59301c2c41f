"""Paths that mean something special to one host."""

import json

import pytest

from tests.real_hosts.steps import HELD, step, write

pytestmark = pytest.mark.real_host


@pytest.mark.parametrize("host", ["pi", "pi-1"])
def test_a_path_with_a_leading_at_sign_gets_the_rule_of_the_file_that_pi_writes(lab, host):
    for name, folder in (("scoped", "@types"), ("plain", "types")):
        lab.repo.rule(name, f"{folder}/**")
        lab.repo.write(f"{folder}/old.txt")
    lab.init(host)
    call = write("@types/x.txt")
    seen = lab.play(host, [step("start", call), step("held", call), step("end")])
    rules = {"@types/x.txt": "RULE-scoped", "types/x.txt": "RULE-plain"}
    (written,) = rules.keys() & seen["end"]["files"]
    assert written not in seen["held"]["files"]
    assert [rule for rule in rules.values() if rule in seen["held"]["text"]] == [rules[written]]


def test_claude_code_writes_its_plan_without_a_hold(lab):
    lab.repo.rule("prose", "**/*.md")
    lab.repo.write(".claude/settings.json", json.dumps({"plansDirectory": "./docs/plans"}))
    lab.init("claude")
    seen = lab.play(
        "claude", [step("start", write("docs/plans/a.md")), step("planned", write("docs/a.md")), step("end")]
    )
    assert (lab.repo.root / "docs/plans/a.md").exists() and "RULE-prose" not in seen["planned"]["text"]
    assert HELD in seen["end"]["text"]
