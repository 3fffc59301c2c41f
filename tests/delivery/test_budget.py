"""The order of rules and their budget, through real hook processes."""

import re

import pytest

from rulecue.core.text import utf16_length
from tests.support.agents import Agent, patch
from tests.support.texts import specs


def test_narrow_rules_come_before_broad_ones(repo):
    ordered = {
        "z-exact": "src/api/users.ts",
        "y-more-characters": "src/api/*.ts",
        "x-fewer-characters": "src/api/*",
        "w-more-wildcards": "src/api/**/*.ts",
        "a-tie": "src/**",
        "b-tie": "src/**",
        "v-no-segments": "**/*.ts",
        "0-everything": "**",
    }
    for name, pattern in ordered.items():
        repo.rule(name, ["elsewhere/exact.ts", pattern])
    assert specs(Agent(repo).read("src/api/users.ts").context) == list(ordered)


def test_order_is_by_the_best_pattern_over_all_files_of_a_patch(repo):
    repo.rule("broad", "a/**")
    repo.rule("exact", "b/x.ts")
    assert specs(Agent(repo, "codex").call("apply_patch", {"command": patch("a/y.ts", "b/x.ts")}).context) == [
        "exact",
        "broad",
    ]


def test_a_rule_without_room_is_indexed_and_stays_owed(repo):
    repo.rule("first", "src/a.ts", "😀" * 3000)
    repo.rule("second", "src/**", "Second. " * 700, description="About the second")
    agent = Agent(repo)
    first, second, third = (agent.read("src/a.ts").context for _ in range(3))
    assert specs(first) == ["first"]
    assert first.endswith(
        "<spec-index>\nThese rules also govern these files, and were not shown:\n"
        "- .trellis/spec/second.md — About the second\n</spec-index>"
    )
    assert specs(second) == ["second"]
    assert second.count("Second.") == 700
    assert third == ""


def test_a_long_index_ends_with_a_count_and_a_command(repo):
    for number in range(200):
        repo.rule(f"r{number:03}", "src/**", f"Rule {number}. " * 60, description="d" * 80)
    text = Agent(repo).read("src/it's.ts").context
    rest = re.search(r"- and (\d+) more: (rulecue match .*)\n</spec-index>$", text)
    assert utf16_length(text) <= 9500
    assert len(specs(text)) + text.count("\n- .trellis") + int(rest[1]) == 200
    assert rest[2] == "rulecue match 'src/it'\"'\"'s.ts'"


def test_zero_budgets_are_no_limit(repo):
    repo.config(max_spec_chars=0, max_total_chars=0)
    repo.rule("api", "src/**", "A line.\n" * 5000)
    assert Agent(repo).read("src/a.ts").context.count("A line.") == 5000


@pytest.mark.parametrize("settings", [{"max_spec_chars": 50}, {"max_spec_chars": 200}, {"max_total_chars": 500}, {}])
def test_a_cut_body_says_so_and_gives_its_path(repo, settings):
    repo.config(**settings)
    repo.rule("api", "src/**", "START" + "x" * 20_000)
    text = Agent(repo).read("src/a.ts").context
    assert "All of it is in .trellis/spec/api.md" in text
    assert "STARTxxx" in text
    assert utf16_length(text) <= settings.get("max_total_chars", 9500)
    assert len(re.search("STARTx*", text)[0]) <= settings.get("max_spec_chars", 9400)


def test_a_page_too_small_for_a_line_under_its_headings_has_the_start_of_the_rule(repo):
    repo.config(max_spec_chars=30)
    repo.rule("api", "src/**", "# API\n\n## Routes\n\n" + "Every route has a version.\n" * 100)
    assert "# API\n\n## Routes\n\nEvery" in Agent(repo).read("src/a.ts").context
