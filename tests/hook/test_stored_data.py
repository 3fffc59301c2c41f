"""A conversation that an earlier release began goes on as if nothing had been upgraded. Each stored key counts."""

import re

import pytest

from tests.support import released
from tests.support.agents import Answer
from tests.support.released import agent_at, attempt, displace, resume


@pytest.fixture(params=[".", "0.2.0"], ids=["0.1.0", "0.2.0"])
def repo(repo, request, monkeypatch):
    monkeypatch.setattr(released, "DATA", released.DATA / request.param)
    released.build_project(repo)
    return repo


def test_a_rule_that_was_seen_is_not_sent_again_until_it_changes(repo):
    agent = resume(repo, "seen")
    assert agent.write("src/a.ts") == Answer()
    repo.rule("api", "src/**", "RULE-new.")
    assert agent.write("src/b.ts").held


def test_the_passages_of_a_rule_that_was_seen_count_as_given(repo):
    agent = resume(repo, "seen")
    repo.rule("twin", "src/b.ts", "RULE-api.\n\n---")
    assert agent.write("src/b.ts") == Answer()


def test_the_window_runs_from_the_stored_time(repo):
    resume(repo, "seen")
    assert agent_at(repo, "codex", "seen", seconds_later=2699).read("src/a.ts") == Answer()
    assert "<spec-ticket" in agent_at(repo, "codex", "seen", seconds_later=2700).read("src/a.ts").context


@pytest.mark.parametrize("repo", ["."], indirect=True)
def test_a_receipt_without_a_path_counts_for_the_rule_in_another_format(repo):
    agent = resume(repo, "seen")
    (repo.root / ".trellis/spec/api.md").unlink()
    repo.write(".cursor/rules/api.mdc", "---\nglobs: src/**\n---\nRULE-api.\n")
    assert agent.write("src/a.ts") == Answer()


@pytest.mark.parametrize(("transcript", "held"), [("/one.jsonl", False), ("/two.jsonl", True)])
def test_a_rewind_is_noticed(repo, transcript, held):
    agent = resume(repo, "seen")
    agent.extra = {"transcript_path": transcript}
    assert agent.write("src/a.ts").held == held


def test_a_rule_that_was_only_sent_holds_until_the_boundary(repo):
    agent = resume(repo, "sent")
    answer = agent.write("src/a.ts")
    assert answer.held and "RULE-api" not in answer.text
    agent.boundary()
    assert agent.write("src/b.ts") == Answer()


def test_a_rule_is_lost_with_the_call_that_carried_it(repo):
    agent = resume(repo, "sent")
    agent.boundary(dropped=["first"])
    assert "RULE-api" in agent.read("src/a.ts").context


def test_a_held_write_has_its_retry_after_the_boundary(repo):
    agent = resume(repo, "held")
    agent.boundary()
    repo.rule("api", "src/**", "RULE-new.")
    assert not agent.write("src/a.ts").held


def test_a_retry_that_was_due_runs(repo):
    agent = resume(repo, "retry")
    repo.rule("api", "src/**", "RULE-new.")
    assert not agent.write("src/a.ts").held
    assert agent.write("src/b.ts").held


def test_three_holds_of_one_call_still_count(repo):
    agent = resume(repo, "struck")
    assert not agent.write("src/a.ts").held
    assert agent.write("src/b.ts").held


def test_holds_in_a_row_still_count(repo):
    agent = resume(repo, "streak")
    assert attempt(agent, "src/a.ts").held
    agent.compact()
    assert not attempt(agent, "src/a.ts").held


def send_all_whole(repo):
    """These samples have more than 40,000 characters of rules for one file."""
    repo.write(repo.home / ".config/rulecue/config.yaml", "spec_injection:\n  max_whole_chars: 0\n")


def test_a_rule_that_did_not_fit_in_a_file_s_hold_does_not_hold_it_again(repo):
    send_all_whole(repo)
    answer = resume(repo, "excused").write("big/x.ts")
    assert not answer.held and "Line 000 of rule e." in answer.context


def test_a_long_rule_goes_on_with_its_second_page_which_is_its_last(repo):
    agent = resume(repo, "paged")
    points = [int(number) for number in re.findall(r"- Point (\d+)\.", agent.write("long/x.ts").text)]
    assert 600 < min(points) < 750
    agent.boundary()
    assert agent.write("long/x.ts") == Answer()


def test_an_event_that_was_answered_is_not_answered_again(repo):
    agent = resume(repo, "waiting")
    assert agent.send(agent.payload("after", "Read", {"file_path": "big/x.ts"}, call="first")) == Answer()


def test_the_boundary_carries_what_was_waiting(repo):
    send_all_whole(repo)
    assert "Line 000 of rule b." in resume(repo, "waiting").boundary().context


def test_a_denial_can_still_be_displaced(repo):
    agent = resume(repo, "replaced")
    displace(agent, "first")
    assert "RULE-wide" in attempt(agent, "tight/x.ts").denial


def test_a_denial_that_is_displaced_a_second_time_does_not_hold_a_third(repo):
    agent = resume(repo, "displaced")
    displace(agent, "second")
    assert not attempt(agent, "tight/x.ts").held


def test_copilot_s_reply_goes_on(repo):
    agent = resume(repo, "mid-reply")
    assert agent.write("src/b.ts").held
    agent.boundary()
    assert agent.write("src/b.ts") == Answer()


def test_after_a_compaction_copilot_is_not_left_to_load_its_rules(repo):
    assert "RULE-lib" in resume(repo, "compacted").read("lib/a.ts").context


@pytest.mark.parametrize(("opening", "held"), [("Go.", False), ("A summary.", True)])
def test_gemini_s_requests_are_still_told_apart(repo, opening, held):
    agent = resume(repo, "opened")
    assert agent.write("src/b.ts").held
    released.request(agent, opening)
    assert agent.write("src/a.ts").held == held


def test_a_sub_agent_keeps_its_own_history(repo):
    agent = resume(repo, "delegated")
    assert "RULE-api" in agent.read("src/a.ts").context
    agent.name = "helper"
    assert agent.read("src/a.ts") == Answer()


def test_the_log_is_read(repo):
    resume(repo, "held")
    hold, body = repo.json("log")["events"]
    assert (hold["kind"], hold["files"], hold["rules"]) == ("hold", ["src/a.ts"], [".trellis/spec/api.md"])
    assert (body["kind"], body["file"], body["rule"]) == ("body", "src/a.ts", ".trellis/spec/api.md")
