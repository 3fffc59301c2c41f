"""The plugin from this repository's marketplace, installed in a clean home by Claude Code and Codex themselves."""

import json

import pytest

from tests.real_hosts.conftest import CHECKOUT
from tests.real_hosts.steps import HELD, prompt, read, shell, step, write
from tests.real_hosts.test_eight_checks import play_and_check
from tests.real_hosts.test_resident import both_hosts, watch_starts
from tests.real_hosts.test_turns import RULE, SENT_BACK

pytestmark = pytest.mark.real_host
PLUGIN = {"marketplace": str(CHECKOUT)}
RULES = ".agents/rules"
# With an older model, Codex's screen first offers a newer one.
on_screen = pytest.mark.parametrize("host", ["claude", "codex-code"])


@pytest.fixture
def lab(lab):
    lab.install_package()
    return lab


@both_hosts
@pytest.mark.parametrize("folder", ["", "docs"])
def test_eight_checks_in_a_project_with_only_rule_files(lab, host, folder):
    lab.repo.write("docs/index.md")
    if folder:
        # Outside the folders that it works in, Claude Code refuses an edit of an unread file before any hook runs.
        settings = {"permissions": {"additionalDirectories": [str(lab.repo.root)]}}
        lab.repo.write(lab.repo.home / ".claude/settings.json", json.dumps(settings))
    starts = watch_starts(lab)
    play_and_check(lab, host, RULES, cwd=lab.repo.root / folder, **PLUGIN)
    # One process is for the start of the session, and one for the compaction.
    assert sum(not line.endswith("--resident") for line in starts.read_text().splitlines()) == 2
    for complaint in ("hook_no_verdict", '"outcome":"error"', " Failed", "warning: clamping"):
        assert complaint not in lab.output
    assert "plugin: registered, and a round trip" in lab.repo.run("doctor").stdout


@both_hosts
@pytest.mark.parametrize(("folder", "options"), [("", None), ("api", None), ("", []), ("", ["--resident"])])
def test_the_end_of_a_turn_and_git_status_shows_only_the_agent_s_work(lab, host, folder, options):
    if options is not None:
        lab.init(host, options=options, trellis=False)
    lab.repo.rule("api", "api/**", RULE, folder=RULES)
    lab.repo.write("api/old.txt")
    lab.repo.write("notes/old.txt")
    lab.repo.commit()
    steps = [step("start", write("api/a.txt")), step("held", write("api/a.txt")), step("stops")]
    seen = lab.play(
        host, [*steps, step("back", write("notes/a.txt")), step("end")], cwd=lab.repo.root / folder, **PLUGIN
    )
    # Claude Code gives the model the reason of one hook in two places.
    once = 2 if host == "claude" else 1
    assert [seen[label]["text"].count(SENT_BACK) for label in ("stops", "back", "end")] == [0, once, once]
    assert lab.repo.json("stats")["sent_back"]["times"] == 1
    assert "make-rule" in seen["start"]["text"]
    assert lab.repo.git("status", "--porcelain", "--ignored") == b"?? api/a.txt\n?? notes/a.txt\n"


@both_hosts
@pytest.mark.parametrize("options", [[], ["--resident"]], ids=["project", "resident"])
def test_an_event_acts_once_beside_the_hooks_from_init(lab, host, options):
    lab.init(host, options=options, trellis=False)
    play_and_check(lab, host, RULES, **PLUGIN)


@pytest.mark.parametrize(("host", "forgetting"), [("claude", ["/clear", "Go on."]), ("codex", ["/undo"])])
def test_a_rule_comes_again_once_the_person_has_dropped_it(lab, host, forgetting):
    lab.repo.rule("api", "api/**", folder=RULES)
    lab.repo.write("api/old.txt")
    steps = [step("start", read("api/old.txt")), step("sent"), *map(prompt, forgetting)]
    seen = lab.play(host, [*steps, step("forgotten", write("api/a.txt")), step("held")], **PLUGIN)
    assert [seen[label]["text"].count("RULE-api") for label in ("sent", "forgotten", "held")] == [1, 0, 1]


def test_a_resume_reaches_the_hook_before_claude_code_has_its_servers(lab):
    lab.repo.rule("api", "api/**", folder=RULES)
    lab.repo.write("api/old.txt")
    lab.play("claude", [step("start", read("api/old.txt")), step("sent")], **PLUGIN)
    seen = lab.play("claude", [step("resumed", write("api/a.txt")), step("end")], options=["--continue"])
    assert "<spec-ticket" in seen["end"]["text"] and HELD not in seen["end"]["text"]


@on_screen
def test_a_project_without_rules_sees_nothing_and_none_of_its_code_is_run(lab, host):
    mark = lab.folder / "ran"
    for name in ("rulecue/__init__.py", "rulecue/__main__.py", "json.py", "yaml.py", "sitecustomize.py"):
        lab.repo.write(name, f"open({str(mark)!r}, 'w')\n")
    lab.repo.write("git", f"#!/bin/sh\ntouch {mark}\n").chmod(0o755)
    lab.repo.commit()
    steps = [step("start", write("a.txt")), step("next", shell('sh -c "$(echo true)"'), read("a.txt")), step("end")]
    seen = lab.play(host, steps, screen=True, **PLUGIN)
    assert "a.txt" in seen["next"]["files"] and "<spec-" not in seen["end"]["text"] and not mark.exists()
    assert "rulecue" not in lab.screens[-1] and "hook" not in lab.screens[-1].lower()


@on_screen
def test_without_the_package_the_person_is_told_once_and_no_call_is_blocked(lab, host):
    lab.repo.rule("api", "api/**", folder=RULES)
    lab.remove_rulecue()
    steps = [step("start", write("api/a.txt")), step("next", write("api/b.txt")), step("end")]
    seen = lab.play(host, steps, screen=True, **PLUGIN)
    assert {"api/a.txt", "api/b.txt"} <= seen["end"]["files"].keys()
    assert lab.screens[-1].count("rulecue is not on PATH") == 1
    assert "not on PATH" not in seen["end"]["text"]
