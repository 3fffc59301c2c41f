"""Ways in which teams lay out their rules, each played as a conversation."""

import json
from pathlib import Path

import pytest

from tests.support.repo import Repo

CASES = json.loads((Path(__file__).parents[1] / "data/rule-layouts.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_the_first_write_is_held_with_its_rules_and_no_others(repo, codex, case):
    for path, content in case["files"].items():
        repo.write(path, content)
    for path, content in case.get("home_files", {}).items():
        Repo(repo.home, repo.home, git=False).write(path, content)
    repo.write(".trellis/config.yaml", f"spec_injection:\n  {case.get('settings', '')}\n")
    answer = codex.write(case["file"])

    assert answer.held and "rulecue:" not in answer.notice
    assert [answer.text.count(marker) for marker in case["expect"]] == [1] * len(case["expect"])
    assert not [marker for marker in case["forbid"] if marker in answer.text]
