"""The plugin from this repository's marketplace, installed in a clean home by Claude Code and Codex themselves."""

import pytest

from tests.real_hosts.conftest import CHECKOUT
from tests.real_hosts.steps import HELD, prompt, read, shell, step, write
from tests.real_hosts.test_eight_checks import play_and_check
from tests.real_hosts.test_resident import both_hosts, watch_starts

pytestmark = pytest.mark.real_host
PLUGIN = {"marketplace": str(CHECKOUT)}
RULES = ".agents/rules"


@pytest.fixture
def lab(lab):
    lab.install_package()
    return lab


@both_hosts
@pytest.mark.parametrize("folder", ["", "docs"])
def test_eight_checks_in_a_project_with_only_rule_files(lab, host, folder):
    lab.repo.write("docs/index.md")
    starts = watch_starts(lab)
    play_and_check(lab, host, RULES, cwd=lab.repo.root / folder, **PLUGIN)


@both_hosts
def test_without_the_package_the_person_is_told_once_and_no_call_is_blocked(lab, host):
    lab.repo.rule("api", "api/**", folder=RULES)
    lab.remove_rulecue()
    steps = [step("start", write("api/a.txt")), step("next", write("api/b.txt")), step("end")]
    seen = lab.play(host, steps, screen=True, **PLUGIN)
    print(lab.screens[-1])
    assert {"api/a.txt", "api/b.txt"} <= seen["end"]["files"].keys()
    assert lab.screens[-1].count("rulecue is not on PATH") == 1
    assert "not on PATH" not in seen["end"]["text"]
