"""What a write waits for: all that is coming for it, and past the first page only the essentials."""

import re

import pytest

from rulecue.core.text import units
from tests.delivery.test_paging import background, section
from tests.support.agents import Agent, patch
from tests.support.repo import INIT_SETTINGS
from tests.support.simulation import Simulation, names


def scenario(name, scope, lines=40):
    parts = [section(f"{title}", f"{name}-{title}", lines).replace("## ", "### ") for title in ("Contracts", "Errors")]
    return f"## Scenario: {name}\n\n### Scope\n\n- {scope}\n\n" + "".join(parts)


def scenarios(**scopes):
    others = {f"other{number}": f"About `src/other{number}.ts`." for number in range(8)}
    return "# Spec\n\n" + "".join(scenario(name, scope) for name, scope in (others | scopes).items())


def test_five_rules_of_8800_characters_come_whole_in_one_codex_hold():
    agent = Simulation({name: f"{name} says so. " * 733 for name in "abcde"}, INIT_SETTINGS, "codex")
    held = agent.write()
    assert held.denial and [held.context.count(f"{name} says so.") for name in "abcde"] == [733] * 5


def test_a_hold_carries_all_the_pages_and_nothing_follows():
    agent = Simulation({"long": background(20) + section("Forbidden", "no", 500)}, INIT_SETTINGS, "codex")
    held = agent.write()
    assert held.context.count("- no point") == 500 and "filler" not in held.context
    for _ in range(3):
        agent.boundary()
        assert agent.write().text == ""


def test_a_limit_that_the_user_set_for_one_rule_holds_in_a_hold_too():
    settings = INIT_SETTINGS | {"max_spec_chars": 9400}
    assert units(Simulation({"long": section("Forbidden", "no", 500)}, settings, "codex").write().context) < 9600


def test_a_write_is_held_for_essentials_even_after_a_read_brought_a_first_page():
    agent = Simulation({"long": section("Forbidden", "no", 500)}, INIT_SETTINGS)
    first = agent.read().context
    agent.boundary()
    held = agent.write()
    assert (first + held.denial).count("- no point") == 500


def test_background_that_a_shared_page_had_no_room_for_comes_before_the_write_or_never():
    rules = {name: section("Forbidden", name, 20) + background(20, start) for start, name in ((0, "a"), (50, "b"))}
    patient, hasty = Simulation(rules, INIT_SETTINGS), Simulation(rules, INIT_SETTINGS)
    for agent in (patient, hasty):
        assert "filler52" not in agent.read().context
        agent.boundary()
    assert "filler52" in patient.read().context
    assert hasty.write().text == hasty.read().text == ""


def test_a_long_rule_under_a_second_name_brings_only_its_own_lines():
    text = background(20) + section("Forbidden", "no", 10)
    held = Simulation({"one": text, "two": text + "## More\n\nOnly in two."}, INIT_SETTINGS, "codex").write().context
    assert "Only in two." in held and units(held) < 11_000


def test_a_long_rule_that_shares_much_with_another_still_gets_its_first_page():
    rules = {"one": background(6) + background(9, 100), "two": background(6) + background(9, 200)}
    assert "filler200" in Simulation(rules, INIT_SETTINGS, "codex").write().context


def test_the_boundary_fills_a_first_page_that_a_read_had_to_share():
    rules = {name: section("Forbidden", name, 20) + background(20, start) for start, name in ((0, "a"), (50, "b"))}
    agent = Simulation(rules, INIT_SETTINGS, "claude")
    assert "filler52" not in agent.read().context
    assert "filler52" in agent.boundary().context


def test_essentials_that_come_after_a_write_bring_no_background_in_their_wake():
    rules = {name: section("Forbidden", name, 130) + background(20, start) for start, name in ((0, "a"), (50, "b"))}
    agent = Simulation(rules, INIT_SETTINGS | {"hold": False})
    agent.read()
    assert agent.write().context.count("point 129 ") == 2
    assert agent.read().text == ""


def test_a_short_rule_that_does_not_fit_waits_in_a_read_and_is_cut_in_a_hold():
    rules = {"one": "One line of it.\n" * 200, "two": "Another line.\n" * 600}
    assert names(Simulation(rules, {}).read().context) == ["one"]
    assert names(Simulation(rules, {}).write().denial) == ["one", "two"]


def test_a_page_that_the_model_has_yet_to_read_holds_only_the_files_that_it_is_for():
    agent = Simulation({"long": scenarios(ours="About `src/b.ts`.")}, INIT_SETTINGS)
    agent.read("src/a.ts")
    agent.boundary()
    assert "ours-Errors" in agent.read("src/b.ts").context
    assert not agent.write("src/a.ts").denial
    assert "earlier call of this reply" in agent.write("src/b.ts").denial


@pytest.mark.parametrize(
    "scope", ["About `src/pay/a.ts`.", "About pay/a.ts.", "关于a.ts的约定", "Uses `<app>/pay/a.ts`."]
)
def test_the_topic_that_names_the_file_comes_whole(scope):
    text = scenarios(ours=scope, namesake="About `lib/pay/a.ts` and `a.tsx`.")
    held = Simulation({"long": text}, INIT_SETTINGS, "codex").write("src/pay/a.ts").context
    assert scenario("ours", scope).strip() in held
    assert "namesake-Errors" not in held


@pytest.mark.parametrize("heading", ["Scenario: billing", "Billing baseline"])
def test_a_first_page_is_filled_with_what_holds_in_general_before_topics_about_other_files(heading):
    topic = f"### {heading}\n\n#### 1. Scope\n\nFor `b.ts`.\n\n#### Bad cases\n\n- ELSEWHERE must never be.\n\n"
    page = Simulation({"long": f"# Spec\n\n## Tooling\n\n{topic}{background(20)}"}, INIT_SETTINGS).read().context
    assert "filler0 point 0" in page and "ELSEWHERE" not in page


def test_the_topic_whose_rare_identifier_is_in_the_edit_comes_whole():
    agent = Simulation({"long": scenarios(ours="Whoever calls `withBackoff`.")}, INIT_SETTINGS, "codex")
    agent.read()
    agent.boundary()
    assert agent.write(change="await withBackoff(send)").context.count("- ours-") == 80


def test_past_the_budget_every_rule_gets_its_essentials_before_any_gets_its_background():
    rules = {
        f"r{number}": section("History", f"old{number}", 150) + section("Don't", f"no{number}", 20)
        for number in range(9)
    }
    held = Simulation(rules, INIT_SETTINGS | {"max_hold_chars": 20_000}, "codex").write().context
    assert [held.count(f"- no{number} point") for number in range(9)] == [20] * 9
    assert names(held) == list(rules)


def test_a_cut_keeps_lead_ins_and_examples_and_marks_each_gap_with_its_lines(repo):
    forbidden = "".join(f"- Item {number} is {'`a.ts`' if number == 900 else 'other'}.\n" for number in range(1500))
    example = "Name `a.ts` in full, for example:\n\n```ts\nimport './full'\n```\n"
    rule = repo.rule("long", "src/**", f"## Notes\n\nNever do these:\n\n{forbidden}\n{'Words. ' * 200}\n\n{example}")
    page = Agent(repo).read("src/a.ts").context
    assert page.index("Never do these:") < page.index("- Item 900 ")
    assert example.strip() in page
    left_out = {
        line
        for first, last in re.findall(r"\[lines (\d+)-(\d+) left out", page)
        for line in range(int(first), int(last) + 1)
    }
    for number, line in enumerate(rule.read_text().split("\n"), 1):
        if number > 3 and line:
            assert (line in page) != (number in left_out or f"[line {number} left out]" in page)


def test_a_write_that_ran_while_a_rule_was_only_named_is_logged_as_early(repo):
    repo.config(hold=True)
    for name in "abc":
        repo.rule(name, "src/**", f"Rule {name}. " * 1100)
    agent = Agent(repo, "codex")
    agent.boundary()
    assert "<spec-index>" in agent.write("src/a.ts").context
    agent.boundary()
    assert not agent.write("src/a.ts").held
    (early,) = [event for event in repo.json("log")["events"] if event["kind"] == "early"]
    assert early["rules"] == [".trellis/spec/b.md", ".trellis/spec/c.md"]


@pytest.mark.parametrize("is_new_prompt", [True, False])
def test_the_right_to_a_retry_ends_with_the_next_prompt(repo, is_new_prompt):
    repo.config(**INIT_SETTINGS)
    repo.rule("api", "src/**")
    agent = Agent(repo, "codex")
    agent.extra = {"turn_id": "first"}
    agent.boundary()
    assert agent.write("src/a.ts").held
    agent.boundary()
    repo.rule("later", "src/**")
    agent.extra = {"turn_id": "second" if is_new_prompt else "first"}
    answer = agent.write("src/a.ts")
    assert "RULE-later" in answer.context and answer.held == is_new_prompt


def test_each_file_of_one_call_goes_by_the_settings_of_its_own_sub_project(repo):
    for project, holds in (("calm", "false"), ("strict", "true")):
        repo.write(f"{project}/.trellis/config.yaml", f"spec_injection:\n  hold: {holds}\n")
        repo.rule(project, "a.ts" if project == "calm" else "**", folder=f"{project}/.trellis/spec")
    agent = Agent(repo, "codex")
    assert agent.call("apply_patch", {"command": patch("calm/a.ts", "strict/a.ts")}).held


def test_the_first_line_of_a_hold_names_its_rules_and_states_what_happens(repo):
    repo.rule("api", "src/**")
    assert Agent(repo, "opencode").write("src/a.ts").denial.split("\n")[0] == (
        "rulecue held this call to show the rules in .trellis/spec/api.md. Nothing was changed. "
        "The call will run when it is made again, as it is or changed to fit the rules."
    )


@pytest.mark.parametrize("notify", [True, False])
def test_the_person_is_told_which_rules_were_given(repo, notify):
    repo.config(notify=notify)
    repo.rule("api", "src/**")
    assert Agent(repo).read("src/a.ts").notice == ("rulecue gave the agent .trellis/spec/api.md" if notify else "")


@pytest.mark.parametrize(
    ("written", "file", "is_meant"),
    [
        ("src/@scope/ledger.ts", "src/@scope/ledger.ts", True),
        ("my docs/ledger.md", "my docs/ledger.md", True),
        ("@/pay/ledger", "src/pay/ledger.ts", True),
        ("shop.pay.ledger", "src/shop/pay/ledger.py", True),
        ("src/pay/{book,ledger}.py", "src/pay/ledger.py", True),
        ("src/pay/ledger_*.py", "src/pay/ledger_eu.py", True),
        ("src/pay/*.py", "src/pay/ledger.py", False),
        ("lib/pay/ledger", "src/pay/ledger.py", False),
        ("src/pay/ledger/", "src/pay/ledger.py", False),
        ("src/pay/ledger", "src/pay/ledger.test.ts", False),
    ],
)
def test_the_ways_in_which_a_topic_names_a_file(written, file, is_meant):
    agent = Simulation({"long": scenarios(ours=f"About `{written}`.")}, INIT_SETTINGS, "codex")
    assert (agent.write(file).context.count("- ours-") == 80) == is_meant


@pytest.mark.parametrize("bullet", ["> - ", "• ", "a) ", "1、", "（1）"])
def test_an_item_keeps_its_lead_in_whatever_its_bullet(bullet):
    listed = "".join(f"{bullet}Reach for shortcut number {number} in a hurry.\n" for number in range(600))
    rule = f"{background(20)}## Notes\n\nNone of these is wise:\n{listed}{bullet}Call `src/a.ts` from a view.\n"
    text = Simulation({"long": rule}, {}, "codex").write().text
    assert "Call `src/a.ts` from a view." in text and "None of these is wise:" in text


@pytest.mark.parametrize(
    ("heading", "is_essential"),
    [("Rules", True), ("3. General rules", True), ("ルール", True), ("Правила", True), ("Validation rules", False)],
)
def test_a_section_that_is_headed_as_rules_alone_is_essential(heading, is_essential):
    agent = Simulation({"long": background(20) + section(heading, "kept", 400)}, INIT_SETTINGS, "codex")
    assert (agent.write().context.count("- kept point") == 400) == is_essential


def test_only_a_boundary_sends_more_for_the_files_of_earlier_calls(repo):
    repo.rule("one", "src/a.ts", "One. " * 1500)
    repo.rule("two", "src/a.ts", "Two. " * 1500)
    repo.rule("other", "lib/**")
    agent = Agent(repo)
    agent.boundary()
    texts = [agent.read("src/a.ts").context, agent.read("lib/a.ts").context, agent.boundary().context]
    assert [names(text) for text in texts] == [["one"], ["other"], ["two"]]


def test_a_rule_that_is_only_named_is_named_again_after_the_window_and_gets_no_ticket():
    agent = Simulation({"huge": "x" * (3 << 20)}, {})
    texts = [agent.read(now=now).context for now in (0, 100, 3000)]
    assert [text.startswith("<spec-index>") for text in texts] == [True, False, True]
