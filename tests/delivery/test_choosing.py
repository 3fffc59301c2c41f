"""Which rules go whole, which sections are chosen from the others, and what a write waits for."""

import random
import re
from collections import Counter

import pytest

from rulecue.core.text import utf16_length
from tests.delivery.test_excerpts import background, section
from tests.support.agents import Agent, patch
from tests.support.repo import INIT_SETTINGS
from tests.support.simulation import Simulation, names


def scenario(name, scope, lines=40):
    parts = [section(f"{title}", f"{name}-{title}", lines).replace("## ", "### ") for title in ("Contracts", "Errors")]
    return f"## Scenario: {name}\n\n### Scope\n\n- {scope}\n\n" + "".join(parts)


def scenarios(**scopes):
    others = {f"other{number}": f"About `src/other{number}.ts`." for number in range(8)}
    return "# Spec\n\n" + "".join(scenario(name, scope) for name, scope in (others | scopes).items())


@pytest.mark.parametrize(
    ("settings", "times"), [({}, 720), ({"max_whole_chars": 0}, 900), ({"max_whole_chars": 50_000}, 900)]
)
def test_rules_within_the_limit_on_whole_text_come_whole_in_one_hold(settings, times):
    agent = Simulation({name: f"{name} says so. " * times for name in "abcde"}, INIT_SETTINGS | settings, "codex")
    held = agent.write()
    assert held.denial and [held.context.count(f"{name} says so.") for name in "abcde"] == [times] * 5


def test_a_file_s_only_rule_is_not_cut_where_the_hold_has_room():
    assert background(11).strip() in Simulation({"long": background(11)}, INIT_SETTINGS, "claude").write().text


def test_a_hold_carries_all_the_pages_and_nothing_follows():
    agent = Simulation({"long": background(20) + section("Forbidden", "no", 500)}, INIT_SETTINGS, "codex")
    held = agent.write()
    assert held.context.count("- no point") == 500 and "filler" not in held.context
    for _ in range(3):
        agent.boundary()
        assert agent.write().text == ""


def test_a_limit_that_the_user_set_for_one_rule_holds_in_a_hold_too():
    settings = INIT_SETTINGS | {"max_spec_chars": 9400}
    assert utf16_length(Simulation({"long": section("Forbidden", "no", 500)}, settings, "codex").write().context) < 9600


def test_a_write_is_held_for_the_rest_of_a_rule_that_a_read_had_no_room_for():
    agent = Simulation({"long": section("Forbidden", "no", 500)}, INIT_SETTINGS)
    first = agent.read().context
    agent.boundary()
    held = agent.write()
    assert (first + held.denial).count("- no point") == 500


def test_a_long_rule_under_a_second_name_brings_only_its_own_lines():
    text = background(20) + section("Forbidden", "no", 10)
    rules = {"one": text, "two": text + "## More\n\nOnly in two."}
    held = Simulation(rules, INIT_SETTINGS | {"max_whole_chars": 0}, "codex").write().context
    assert "Only in two." in held and utf16_length(held) < len(text) + 1000


def test_a_short_rule_that_does_not_fit_waits_in_a_read_and_is_cut_in_a_hold():
    rules = {"one": "One line of it.\n" * 200, "two": "Another line.\n" * 600}
    assert names(Simulation(rules, {}).read().context) == ["one"]
    assert names(Simulation(rules, {}).write().denial) == ["one", "two"]


@pytest.mark.parametrize(
    "scope", ["About `src/pay/a.ts`.", "About pay/a.ts.", "关于a.ts的约定", "Uses `<app>/pay/a.ts`."]
)
def test_the_topic_that_names_the_file_comes_whole(scope):
    text = scenarios(ours=scope, namesake="About `lib/pay/a.ts` and `a.tsx`.")
    held = Simulation({"long": text}, INIT_SETTINGS, "codex").write("src/pay/a.ts").context
    assert scenario("ours", scope).strip() in held
    assert "other3-Errors" not in held


def test_the_topic_whose_rare_identifier_is_in_the_edit_comes_whole():
    agent = Simulation({"long": scenarios(ours="Whoever calls `withBackoff`.")}, INIT_SETTINGS, "codex")
    agent.read()
    agent.boundary()
    assert agent.write(change="await withBackoff(send)").context.count("- ours-") == 80


def test_past_the_budget_every_rule_gets_its_sections_that_state_rules():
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
        ("src/ship/label.ts", "src/pay/ledger.ts", False),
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
    ("heading", "states_rules"),
    [("Rules", True), ("3. General rules", True), ("ルール", True), ("Правила", True), ("Validation rules", False)],
)
def test_a_section_that_is_headed_as_rules_alone_comes_with_no_shared_word(heading, states_rules):
    agent = Simulation({"long": background(20) + section(heading, "kept", 400)}, INIT_SETTINGS, "codex")
    assert (agent.write().context.count("- kept point") == 400) == states_rules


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


TOPICS = {
    "refunds": "A refund goes through `issueRefund`, which takes an idempotency key.",
    "labels": "A shipping label is printed by `renderLabel`, after the carrier has confirmed.",
    "发票": "开具发票之前先核对税号。",
}


@pytest.fixture
def searching(repo):
    """A project whose specs have no `paths`, as `init` leaves it."""
    repo.config(**INIT_SETTINGS, search=[".trellis/spec/"])
    conventions = "# Server\n\n## Forbidden\n\n- SERVER-RULE: no global session.\n\n"
    conventions += "## Handlers\n\nA handler returns a response. HANDLER-RULE\n\n```py\nHANDLER_EXAMPLE = 1\n```\n"
    repo.write(".trellis/spec/server/conventions.md", conventions)
    repo.write(".trellis/spec/server/features.md", scenarios(**TOPICS))
    web = "# Web\n\n## Avoid\n\n- WEB-RULE: no inline styles.\n\n## Components\n\nA component takes props and hooks.\n"
    repo.write(".trellis/spec/web/conventions.md", web)
    repo.write("server/pay.py", "def handler():\n    return response\n")
    agent = Agent(repo)
    agent.boundary()
    return agent


def test_a_write_gets_its_topic_and_the_conventions_of_its_layer_and_nothing_follows(searching):
    held = searching.write("server/pay.py", "issue_refund(order, idempotency_key)")
    assert held.held and scenario("refunds", TOPICS["refunds"]).strip() in held.text
    assert "SERVER-RULE" in held.text and "HANDLER-RULE" in held.text
    assert not [word for word in ("labels-", "other1-", "WEB-RULE") if word in held.text]
    assert searching.boundary().text == ""
    assert searching.write("server/pay.py", "issue_refund(order, idempotency_key)").text == ""
    assert searching.read("server/pay.py").text == ""


def test_a_read_brings_the_conventions_once_and_the_topic_waits_for_the_write(repo, searching):
    repo.write("server/pay.py", "def handler():\n    return response(issueRefund())\n")
    text = searching.read("server/pay.py").text
    assert "SERVER-RULE" in text and "HANDLER-RULE" in text
    assert "refunds-" not in text and "HANDLER_EXAMPLE" not in text
    assert searching.read("server/other.py").text == ""
    searching.boundary()
    held = searching.write("server/pay.py", "issueRefund()")
    assert held.held and "refunds-Errors" in held.text and "SERVER-RULE" not in held.text


def test_where_writes_are_not_held_the_read_brings_the_topic(repo, searching):
    repo.config(hold=False, search=[".trellis/spec/"])
    repo.write("server/pay.py", "issueRefund(idempotency_key)\n")
    assert "refunds-Errors" in searching.read("server/pay.py").text


def test_a_later_write_is_held_only_for_a_topic_that_leads_or_for_another_layer(searching):
    def settle(path, change):
        answer = searching.write(path, change)
        searching.boundary()
        assert not answer.held or searching.write(path, change).text == ""
        return answer

    settle("server/pay.py", "issueRefund(key)")
    assert settle("server/orders.py", "issueRefund(other_key)").text == ""
    assert settle("server/pay.py", "total += 1").text == ""
    for path, change, word in [
        ("server/ship.py", "renderLabel(carrier)", "labels-Errors"),
        ("server/tax.py", "# 核对税号，开具发票", "发票-Errors"),
        ("web/Button.tsx", "component(props, hooks)", "WEB-RULE"),
    ]:
        answer = settle(path, change)
        assert answer.held and word in answer.text and "SERVER-RULE" not in answer.text


def test_on_a_near_tie_a_write_stays_in_the_layer_that_was_written_in(repo):
    repo.config(**INIT_SETTINGS, search=["docs"])
    for layer, subject in (("billing", "invoice"), ("shipping", "parcel")):
        repo.write(f"docs/{layer}/topic.md", f"## Flow\n\nEach {subject} has a tracking number.\n")
        repo.write(f"docs/{layer}/conventions.md", f"## Forbidden\n\nRULE-{layer}.\n")
    agent = Agent(repo)
    agent.boundary()
    first = agent.write("src/a.py", "parcel").text
    assert "RULE-shipping" in first and "RULE-billing" not in first
    agent.boundary()
    assert "RULE-billing" not in agent.write("src/b.py", "tracking number").text
    agent.boundary()
    assert "RULE-billing" in agent.write("src/c.py", "invoice").text


def test_a_change_that_shares_nothing_with_the_searched_documents_gets_nothing(searching):
    assert searching.write("notes.txt", "zebra quilt").text == ""


def test_a_prose_file_gets_its_topic_and_no_conventions(searching):
    text = searching.write("README.md", "Refunds go through `issueRefund`, with an idempotency key.").text
    assert "refunds-Errors" in text and "SERVER-RULE" not in text


def test_nothing_is_searched_for_a_spec_or_for_an_ignored_file(repo, searching):
    repo.write(".gitignore", "dist/\n")
    assert searching.write(".trellis/spec/server/features.md", "issueRefund").text == ""
    assert searching.write(".trellis/tasks/refunds/task.json", "issueRefund").text == ""
    assert searching.write("dist/pay.py", "issueRefund").text == ""
    assert searching.write("server/pay.py", "issueRefund").held


def test_chosen_sections_come_again_after_a_compaction_and_after_their_file_changed(repo, searching):
    assert "refunds-Errors" in searching.write("server/pay.py", "issueRefund").text
    searching.compact()
    assert "refunds-Errors" in searching.write("server/pay.py", "issueRefund").text
    searching.boundary()
    assert not searching.write("server/pay.py", "issueRefund").held
    repo.write(".trellis/spec/server/features.md", scenarios(refunds="Now `issueRefund` is ASYNC."))
    assert "ASYNC" in searching.write("server/pay.py", "issueRefund").text


def test_of_many_rules_a_short_narrow_one_goes_whole_and_the_others_are_named_once(repo):
    repo.config(**INIT_SETTINGS)
    repo.rule("broad", "**", "# Broad\n\n" + background(30))
    repo.rule("aside", "**", "Zebra quilt.")
    repo.rule("narrow", "db/**", "NARROW zebra.\n\n```\nEXAMPLE\n```")
    agent = Agent(repo, "codex")
    agent.boundary()
    held = agent.write("db/x.sql")
    assert held.held and "NARROW" in held.text and "EXAMPLE" in held.text
    assert "filler" not in held.text and "Zebra quilt" not in held.text
    assert re.search(
        r"- \.trellis/spec/aside\.md\n- \.trellis/spec/broad\.md\n  Outline .*\n  \d+-\d+ Background", held.text
    )
    agent.boundary()
    assert agent.write("db/x.sql").text == agent.write("src/y.py").text == ""


def test_what_the_host_loaded_does_not_count_towards_the_limit_on_whole_text(repo):
    repo.config(**INIT_SETTINGS)
    repo.write("AGENTS.md", background(15))
    repo.rule("repeats", "src/**", background(15))
    repo.rule("own", "src/**", background(15, 100))
    assert "filler114 point 29" in Agent(repo, "codex").write("src/a.ts").text


@pytest.mark.parametrize("settings", [{}, INIT_SETTINGS])
def test_a_section_s_paths_count_in_a_short_rule(repo, settings):
    repo.config(**settings)
    repo.rule("api", "**", "For all.\n\n## Queries\n<!-- rulecue: paths: db/** -->\n\nONLY-DB")
    agent = Agent(repo, "codex")
    agent.boundary()
    first = agent.write("src/a.ts")
    assert "For all." in first.text and "ONLY-DB" not in first.text
    agent.boundary()
    assert agent.write("src/b.ts").text == ""
    second = agent.write("db/a.sql")
    assert second.held and "ONLY-DB" in second.text and "For all." not in second.text


def test_an_included_document_s_outline_and_gaps_have_its_own_lines(repo):
    document = repo.write("docs/guide.md", "# Guide\n\n" + background(9) + section("Pitfalls", "pit", 3))
    repo.commit()
    repo.rule("stub", "src/**", "@docs/guide.md")
    page = Agent(repo).read("src/a.ts").context
    start, end = map(int, re.search(r"Outline \(lines of docs/guide.md\):(?s:.*?)(\d+)-(\d+) Pitfalls", page).groups())
    assert document.read_text().split("\n")[start - 1 : end] == section("Pitfalls", "pit", 3).strip().split("\n")
    assert re.search(rf"\[lines \d+-{start - 2} of docs/guide.md left out\]\n\n## Pitfalls", page)
    assert "All of it is in .trellis/spec/stub.md, docs/guide.md" in page or "All of it is in docs/guide.md" in page


def test_a_word_that_every_section_has_chooses_none(repo):
    repo.config(**INIT_SETTINGS, search=["docs"])
    names = ("refund", "invoice", "coupon", "parcel", "basket", "review")
    repo.write("docs/shop.md", "".join(f"## The {name}\n\n" + f"- Call `{name}_total`.\n" * 80 for name in names))
    text = Agent(repo, "opencode").write("shop/refund.py", "refund_total(order)").text
    assert [name for name in names if f"{name}_total" in text] == ["refund"]


def test_one_patch_gets_the_conventions_of_each_layer_that_it_writes_in(repo, searching):
    files = {"server/pay.py": "handler(response)", "web/Button.tsx": "component(props, hooks)"}
    changes = "".join(f"*** Add File: {path}\n+{text}\n" for path, text in files.items())
    held = Agent(repo, "codex").call("apply_patch", {"command": f"*** Begin Patch\n{changes}*** End Patch\n"})
    assert held.held and "SERVER-RULE" in held.text and "WEB-RULE" in held.text


def test_an_agent_that_cannot_write_is_told_only_of_the_documents_that_fit_its_file(repo, searching):
    explorer = Agent(repo, name="a1")
    explorer.extra = {"agent_type": "Explore"}
    text = explorer.read("server/pay.py").context
    assert "- .trellis/spec/server/conventions.md" in text and "web/" not in text and "RULE" not in text
    assert explorer.read("server/pay.py").text == ""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_searched_document_saved_on_windows_gives_the_same_sections(repo, searching, encoding):
    repo.write(".trellis/spec/server/features.md", scenarios(**TOPICS).replace("\n", "\r\n").encode(encoding))
    assert scenario("refunds", TOPICS["refunds"]).strip() in searching.write("server/pay.py", "issueRefund").text


@pytest.mark.parametrize("seed", range(20))
def test_chosen_sections_come_whole_before_the_write_and_once(seed):
    chance = random.Random(seed)
    features = [f"feature{first}{second}" for first in "abcd" for second in "efgh"]
    rules = {
        name: "".join(
            f"## {chance.choice(['Scenario: x', 'Notes', 'Forbidden'])}\n\n"
            + "".join(f"- <{name} {part} {line}> {chance.choice(features)} ends.\n" for line in range(lines))
            + f"- Call {features[part]}_now.\n\n" * (name == "a")
            for part, lines in enumerate(chance.choices([2, 10, 60], k=16))
        )
        for name in "abc"
    }
    agent = Simulation(rules, INIT_SETTINGS | {"max_whole_chars": 3000}, chance.choice(["claude", "codex", "pi"]))
    sent = ""
    for _ in range(8):
        file, change = f"src/{chance.choice(features)}.py", f"{chance.choice(features)}_now()"
        if chance.random() < 0.3:
            sent += agent.read(file).text + agent.boundary().text
        first = agent.write(file, change)
        sent += first.text + agent.boundary().text
        assert "<spec-context" not in (agent.write(file, change) if first.held else first).text
        agent.boundary()
    marks = Counter(re.findall(r"<(\w \d+) \d+>", sent))
    assert marks and marks == {part: "".join(rules.values()).count(f"<{part} ") for part in marks}
