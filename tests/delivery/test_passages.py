"""No passage comes twice, and none is lost for being thought a repeat."""

import os
import random
import re
from collections import Counter

import pytest

from rulecue import hosts
from rulecue.core import events
from rulecue.core.events import Call, Denial, Event
from rulecue.core.text import utf16_length
from rulecue.hook import pipeline
from rulecue.hook.storage import Storage
from tests.support.agents import Agent
from tests.support.repo import INIT_SETTINGS
from tests.support.texts import specs


def paragraph(name, length=220):
    return f"<{name}> " + ("Keep this in mind. " * length)[:length].strip()


def items(numbers):
    return "".join(f"- Control {number} of a form has a label and a stable id.\n" for number in numbers)


@pytest.fixture
def agent(repo):
    repo.config(**INIT_SETTINGS)
    agent = Agent(repo, "codex")
    agent.boundary()
    return agent


def settle(agent, path):
    """What the model gets with a first write, whose retry must run and bring nothing."""
    first = agent.write(path)
    agent.boundary()
    assert agent.write(path).text == ""
    return first


def test_a_passage_of_another_rule_is_left_out_with_a_marker(repo, agent):
    repo.rule("one", "src/a.ts", f"{paragraph('shared')}\n\nOnly in one.")
    repo.rule("two", "src/**", f"Before.\n\n{paragraph('shared')}\n\nAfter.")
    text = settle(agent, "src/a.ts").context
    assert text.count("<shared>") == 1
    assert "already given in .trellis/spec/one.md" in text
    assert "Before.\n\n[line 6 already given]\n\nAfter." in text


def test_a_short_stock_phrase_is_not_worth_a_marker(repo, agent):
    for name in ("one", "two"):
        repo.rule(name, "src/**", f"{paragraph(name)}\n\nRun the tests.")
    assert settle(agent, "src/a.ts").context.count("Run the tests.") == 2


def test_a_list_that_the_agent_mostly_has_gives_its_new_items_under_their_lead_in(repo, agent):
    repo.rule("one", "src/a.ts", "Every form:\n\n" + items(range(12)))
    repo.rule("two", "src/**", "Every form here:\n\n" + items([0, 1, 20, 2, 3, 4, 21, *range(5, 12)]))
    second = settle(agent, "src/a.ts").context.partition("two.md")[2]
    assert re.findall(r"Every form here:|Control \d+", second) == ["Every form here:", "Control 20", "Control 21"]


@pytest.mark.parametrize("opposite", ["Never do these:\n", "## Don't\n", "## Häufige Fehler\n", "**❌ Bad**\n"])
def test_the_same_items_under_another_lead_in_bring_that_lead_in(repo, agent, opposite):
    repo.rule("one", "src/a.ts", "Always do these:\n\n" + items(range(8)))
    repo.rule("two", "src/**", f"{opposite}\n" + items(range(8)))
    text = settle(agent, "src/a.ts").context
    assert text.count("Control 5 ") == 1
    assert f"{opposite}\n[lines 6-13 already given: the list with these 8 items in .trellis/spec/one.md]" in text


@pytest.mark.parametrize("source", [".trellis/spec/writable.md", "AGENTS.md"])
@pytest.mark.parametrize("under", ["", "### Tables\n\n"])
def test_a_new_heading_over_a_known_list_goes_out_and_holds(repo, source, under):
    repo.config(**INIT_SETTINGS)
    scope = "" if source == "AGENTS.md" else "---\npaths: src/**\n---\n"
    repo.write(source, f"{scope}## Tables you may write\n\n{under}{items(range(8))}")
    repo.rule("reports", "src/reports/**", f"## Read-only for this service\n\n{under}{items(range(8))}")
    agent = Agent(repo, "codex")
    agent.boundary()
    settle(agent, "src/a.ts")
    held = settle(agent, "src/reports/a.ts")
    assert held.held and "## Read-only for this service\n\n[lines" in held.text and "Control" not in held.text
    assert agent.write("src/reports/b.ts").text == ""


@pytest.mark.parametrize("has_output", [True, False])
def test_lines_that_the_agent_read_in_the_rule_s_file_are_not_sent(repo, has_output):
    rule = repo.rule("api", "src/**", f"## One\n\n{paragraph('read')}\n\n## Two\n\n{paragraph('unread')}")
    agent = Agent(repo, "claude" if has_output else "pi")
    tool, arguments = agent.tool("read", str(rule))
    shown = agent.showing("\n".join(rule.read_text().split("\n")[:7])) if has_output else {}
    agent.call(tool, arguments | {"offset": 1, "limit": 7}, before=False, **shown)
    text = agent.read("src/a.ts").context
    assert "<unread>" in text and "<read>" not in text and "[lines 4-6 already given]" in text


def test_a_removed_rule_is_withdrawn_once_in_a_line_that_holds_nothing(repo, agent):
    rule = repo.rule("api", "src/**")
    settle(agent, "src/a.ts")
    rule.unlink()
    answer = agent.write("src/a.ts")
    assert not answer.held and answer.context.endswith("no longer apply: .trellis/spec/api.md.")
    assert agent.write("src/a.ts").text == ""
    repo.rule("api", "src/**")
    assert "RULE-api" in agent.write("src/a.ts").text


def test_what_the_host_loaded_at_the_start_is_not_sent_and_holds_nothing(repo):
    repo.config(**INIT_SETTINGS)
    repo.write("AGENTS.md", f"# Project\n\n{paragraph('root')}\n")
    repo.rule("same", "src/**", f"## Project\n\n{paragraph('root')}")
    repo.rule("more", "lib/**", f"{paragraph('root')}\n\nNew here.")
    agent = Agent(repo, "codex")
    agent.boundary()
    assert agent.write("src/a.ts").text == ""
    text = settle(agent, "lib/a.ts").context
    assert "New here." in text and "already given in AGENTS.md" in text and "<root>" not in text
    assert "<root>" in Agent(repo, "gemini").read("src/a.ts").context


def test_the_same_words_in_a_second_folder_hold_with_a_line(repo, agent):
    for folder in ("generated", "vendor"):
        repo.write(f"{folder}/AGENTS.md", "Do not edit this folder.\n")
    assert "Do not edit" in settle(agent, "generated/a.ts").context
    second = settle(agent, "vendor/a.ts")
    assert second.held and "Do not edit" not in second.text
    assert re.search(
        r'spec="vendor/AGENTS.md".*\n.*given in generated/AGENTS.md. That text applies here too', second.text
    )
    assert agent.write("vendor/b.ts").text == ""


def test_a_rule_with_nothing_new_is_silent_until_it_governs_a_file_alone(repo, agent):
    repo.rule("narrow", "src/a.ts", f"{paragraph('both')}\n\nAnd more.")
    repo.rule("broad", "src/**", paragraph("both"))
    assert specs(settle(agent, "src/a.ts").context) == ["narrow"]
    assert "applies here too" in settle(agent, "src/b.ts").context


def test_a_changed_rule_comes_whole_again(repo, agent):
    repo.rule("api", "src/**", paragraph("old"))
    settle(agent, "src/a.ts")
    repo.rule("api", "src/**", f"{paragraph('old')}\n\nA new line.")
    assert "<old>" in settle(agent, "src/a.ts").context


def test_a_passage_that_left_the_rule_which_brought_it_comes_with_the_other(repo, agent):
    repo.rule("one", "src/a.ts", f"{paragraph('shared')}\n\nOne.")
    repo.rule("two", "src/**", f"{paragraph('shared')}\n\nTwo.")
    settle(agent, "src/a.ts")
    repo.rule("one", "src/a.ts", "One, and no more.")
    text = settle(agent, "src/a.ts").context
    assert "<shared>" in text.partition("two.md")[2] and "Two." not in text


def test_a_passage_that_comes_late_says_why(repo, agent):
    repo.rule("one", "src/**", paragraph("shared"))
    repo.rule("two", "src/**", f"{paragraph('shared')}\n\nOnly in two.")
    settle(agent, "src/a.ts")
    repo.rule("one", "src/**", "Something else.")
    text = settle(agent, "src/b.ts").context
    assert "a repeat of a rule that has since changed" in text and "Cut to fit" not in text


def copies(repo, extra=""):
    repo.rule(
        "forms", "src/**", items(range(10)) + "- Only in the fuller copy, which is longer.\n" * 3, folder=".clinerules"
    )
    repo.rule("forms", "src/**", items(range(10)) + "- Old drift.\n" + extra, folder=".claude/rules")


def test_of_drifted_copies_the_agent_gets_the_fuller_and_later_what_is_added_to_the_other(repo, agent):
    copies(repo)
    first = settle(agent, "src/a.ts").context
    assert "fuller copy" in first and "Old drift" not in first
    copies(repo, "- Added later.\n")
    second = settle(agent, "src/a.ts")
    assert second.held and "- Added later." in second.context
    assert "Control" not in second.context and "Old drift" not in second.context


def test_more_than_a_page_that_is_added_to_a_copy_comes_in_one_hold(repo, agent):
    copies(repo)
    settle(agent, "src/a.ts")
    copies(repo, items(range(100, 400)))
    assert settle(agent, "src/b.ts").context.count("- Control") == 300


def test_lines_added_to_a_copy_hold_a_write_of_the_reply_that_they_went_out_in(repo, agent):
    copies(repo)
    settle(agent, "src/a.ts")
    copies(repo, "- Added later.\n")
    assert "- Added later." in agent.read("src/a.ts").context
    assert "earlier call of this reply" in agent.write("src/b.ts").denial


def test_a_rule_that_lacks_only_its_repeats_has_no_outline_and_is_not_called_cut(repo, agent):
    repo.rule("one", "src/a.ts", paragraph("shared"))
    repo.rule("two", "src/**", f"## First\n\n{paragraph('shared')}\n\n## Second\n\n{paragraph('own', 3000)}")
    text = settle(agent, "src/a.ts").context
    assert "<own>" in text and "Outline" not in text and "Cut to fit" not in text


def test_a_host_gets_the_copy_that_it_would_load_anyway(repo):
    repo.config(**INIT_SETTINGS)
    copies(repo)
    held = Agent(repo, "claude").write("src/a.ts")
    assert "Old drift" in held.text and "fuller copy" not in held.text


def test_an_agent_that_cannot_write_gets_an_index_once(repo):
    repo.rule("api", "src/**", description="About the API")
    explorer = Agent(repo, name="a1")
    explorer.extra = {"agent_type": "Explore"}
    text = explorer.read("src/a.ts").context
    assert "- .trellis/spec/api.md — About the API" in text and "RULE-api" not in text
    assert explorer.read("src/b.ts").text == ""


class Conversation:
    """Claude Code's events through the pipeline, with a model that remembers what really reached it."""

    def __init__(self, repo, chance):
        self.repo, self.chance = repo, chance
        self.pool = [paragraph(f"p{number}", chance.choice([220, 900, 2400])) for number in range(14)]
        self.patterns = {name: chance.choice(["src/**", "src/a.ts", "src/b.ts"]) for name in "abcde"}
        self.rules = {}
        for name in self.patterns:
            self.edit(name)
        self.calls = 0
        self.denials = []
        self.reset()

    def reset(self):
        self.seen, self.sent, self.may_repeat = Counter(), Counter(), set()
        self.may_displace = True

    def edit(self, name):
        old, self.rules[name] = self.rules.get(name, []), self.chance.sample(self.pool, self.chance.randint(1, 3))
        file = self.repo.rule(name, self.patterns[name], "\n\n".join(self.rules[name]))
        # Set apart, so that no two versions share a stamp.
        os.utime(file, ns=(0, self.chance.getrandbits(40)))
        return marks("".join(old))

    def send(self, kind, call=None, **more):
        self.calls += 1
        root, answers = str(self.repo.root), []
        event = Event(kind, "one", root, (root,), call, call_id=str(self.calls), **more)
        pipeline.handle(hosts.get("claude"), event, Storage(), answers.append)
        answer = answers[0] if answers else events.Answer()
        assert utf16_length(answer.context + answer.denial) <= (50_000 if answer.denial else 9500)
        self.sent.update(marks(answer.context))
        return answer

    def write(self, file):
        answer = self.send(events.BEFORE, Call(events.WRITE, file), room=0)
        if not answer.denial:
            governing = [name for name, pattern in self.patterns.items() if pattern in ("src/**", file)]
            assert set(marks("".join(text for name in governing for text in self.rules[name]))) <= set(self.seen)
            return
        is_displaced = self.may_displace and self.chance.random() < 0.5
        self.denials.append(Denial(str(self.calls), "No." if is_displaced else answer.denial))
        if is_displaced:
            self.may_displace = False
        else:
            self.sent.update(marks(answer.denial))

    def boundary(self):
        self.send(events.BOUNDARY, denials=tuple(self.denials))
        self.seen, self.sent, self.denials = self.seen + self.sent, Counter(), []
        assert {mark for mark, times in self.seen.items() if times > 1} <= self.may_repeat


def marks(text):
    return re.findall(r"<(p\d+)>", text)


@pytest.mark.parametrize("seed", range(25))
def test_no_passage_comes_twice_and_none_is_lost(repo, seed):
    repo.config(**INIT_SETTINGS)
    chance = random.Random(seed)
    conversation = Conversation(repo, chance)
    conversation.boundary()
    for _ in range(12):
        file = chance.choice(["src/a.ts", "src/b.ts"])
        action = chance.choice(["read", "write", "write", "edit", "reset"])
        if action == "read":
            conversation.send(events.AFTER, Call(events.READ, file))
        elif action == "write":
            conversation.write(file)
            conversation.boundary()
            conversation.write(file)
        elif action == "edit":
            conversation.may_repeat.update(conversation.edit(chance.choice("abcde")))
        else:
            conversation.send(events.RESET)
            conversation.reset()
        conversation.boundary()
        conversation.send(events.BOUNDARY, prompted=True)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (paragraph("same"), f"> {paragraph('same')}"),
        (f"```py\n{paragraph('same')}\n```", f"~~~python\n{paragraph('same')}\n~~~"),
        (f"```\n{paragraph('same')}\n```", f"Steps\n\n  ```\n  {paragraph('same')}\n  ```"),
        (f"- {paragraph('same')}", f"• {paragraph('same')}"),
    ],
)
def test_a_passage_is_the_same_in_another_frame(repo, agent, first, second):
    repo.rule("one", "src/a.ts", first)
    repo.rule("two", "src/**", f"{second}\n\nOnly in two.")
    text = settle(agent, "src/a.ts").context
    assert text.count("<same>") == 1 and "Only in two." in text


@pytest.mark.parametrize(
    "form",
    [
        "{0} do this:\n\n" + paragraph("same"),
        "| {0} imported | Why |\n| --- | --- |\n| first | row |\n| second | " + paragraph("same") + " |",
    ],
)
def test_a_passage_that_is_introduced_as_its_opposite_is_not_a_repeat(repo, agent, form):
    repo.rule("one", "src/a.ts", form.format("Always"))
    repo.rule("two", "src/**", form.format("Never"))
    second = settle(agent, "src/a.ts").context.partition("two.md")[2]
    assert "Never" in second and ("<same>" in second or "already given: the text in .trellis/spec/one.md" in second)


@pytest.mark.parametrize("is_touched_first", [True, False])
@pytest.mark.parametrize(
    ("host", "file", "scope"),
    [
        ("claude", ".claude/rules/forms.md", 'paths: ["**"]'),
        ("copilot", ".github/instructions/forms.instructions.md", 'applyTo: "**"'),
    ],
)
def test_a_line_added_to_a_copy_of_a_rule_that_is_in_every_request_is_sent_once(
    repo, host, file, scope, is_touched_first
):
    repo.config(**INIT_SETTINGS, refresh_window_seconds=1)
    repo.write(file, f"---\n{scope}\n---\n{items(range(10))}")
    drifted = items(range(10)) + "- Old drift.\n"
    repo.rule("forms", "src/**", drifted)
    agent = Agent(repo, host)
    agent.send(agent.payload("boundary", prompt="Go."))
    if is_touched_first:
        assert agent.write("src/a.ts").text == ""
    agent.boundary()
    added = repo.rule("forms", "src/**", drifted + "- Added later.\n")
    os.utime(added, (added.stat().st_mtime + 1,) * 2)
    held = settle(agent, "src/b.ts")
    assert held.held and "- Added later." in held.text and "Control" not in held.text
    assert ("Old drift" in held.text) != is_touched_first


def test_of_a_long_lead_in_that_the_agent_has_only_the_last_sentence_comes_again(repo, agent):
    lead_in = f"{paragraph('story')}.\nNever do any of\nthese things:\n\n"
    repo.rule("one", "src/a.ts", lead_in + items(range(10)))
    repo.rule("two", "src/**", lead_in + items(range(11)))
    text = settle(agent, "src/a.ts").context
    assert text.count("<story>") == 1 and text.count("Never do any of\nthese things:") == 2
    assert text.count("Control 3 ") == text.count("Control 10 ") == 1
