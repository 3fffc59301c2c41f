"""Findings in the hold and after it, through real hook processes."""

import pytest

from tests.checks.acting import Actor, informed
from tests.checks.samples import places
from tests.support.agents import HOSTS


@pytest.mark.parametrize("host", HOSTS)
def test_a_finding_holds_once_and_later_ones_come_as_context(project, host):
    agent = informed(project, host)
    held = agent.put("svc/a.py", "x = 1\nprint(x)\n")
    assert held.held and "RULE-svc" not in held.text
    assert (
        '<spec-finding file="svc/a.py" line="2" spec=".trellis/spec/svc.md">\n'
        "Log through the logger.\nLine 2: print(x)\n</spec-finding>"
    ) in held.text
    agent.boundary()
    assert agent.put("svc/a.py", "x = 1\nprint(x)\n").text == ""
    agent.boundary()
    later = agent.put("svc/a.py", "x = 1\nprint(x)\nprint(2)\n")
    assert not later.held and places(later.context) == [("svc/a.py", 3)]
    assert agent.outcomes() == ["finding", "kept", "finding"]


def test_a_rule_and_its_finding_share_one_hold_and_no_directive_is_sent(project):
    agent = Actor(project, "codex")
    held = agent.swap("svc/a.py", "x = 1", "print('SECRET')")
    assert held.held and "RULE-svc" in held.text and places(held.text) == [("svc/a.py", 3)]
    assert "forbid" not in held.text
    agent.boundary()
    assert agent.swap("svc/a.py", "x = 1", "log.info('SECRET')").text == ""
    assert agent.outcomes() == ["finding", "fixed"]
    assert not [file for file in project.state.rglob("*") if file.is_file() and b"SECRET" in file.read_bytes()]


def test_the_retry_of_a_hold_for_rules_runs_whatever_it_holds(project):
    agent = Actor(project, "codex")
    assert agent.put("svc/b.py", "x = 1\n").held
    agent.boundary()
    retry = agent.put("svc/b.py", "print(1)\n")
    assert not retry.held and places(retry.context) == [("svc/b.py", 1)]


def test_the_rest_of_the_reply_is_held_too_and_a_compaction_brings_no_second_hold(agent):
    assert agent.swap("svc/a.py", "x = 1", "print(1)").held
    again, other = agent.swap("svc/a.py", "x = 1", "print(1)"), agent.swap("svc/a.py", "import log", "print(2)")
    assert again.held and not places(again.text)
    assert other.held and places(other.text) == [("svc/a.py", 1)]
    agent.compact()
    agent.read("svc/a.py")
    agent.boundary()
    after = agent.swap("svc/a.py", "x = 1", "print(1)")
    assert not after.held and places(after.context) == [("svc/a.py", 3)]


def test_each_agent_and_each_file_has_its_own_hold(claude):
    assert claude.put("svc/a.py", "print(1)\n").held
    claude.boundary()
    assert claude.put("svc/b.py", "print(1)\n").held
    helper = Actor(claude.repo, name="helper")
    helper.read("svc/a.py")
    helper.boundary()
    assert helper.put("svc/a.py", "print(1)\n").held


def test_old_lines_comments_waivers_and_removals_are_no_findings(agent):
    assert agent.swap("svc/old.py", "y = 1", "y = 2\n# print(y)\nprint(y)  # rulecue-allow: a prompt").text == ""
    assert agent.swap("svc/old.py", "print('old')", "print('older')").text == ""
    assert agent.run("mv svc/old.py svc/moved.py").text == ""
    assert agent.run("rm svc/moved.py").text == ""


def test_text_that_is_copied_in_or_moved_in_from_outside_is_new(agent):
    draft = agent.repo.write("../draft.py", "x = 1\nprint(x)\n")
    assert places(agent.run(f"mv {draft} svc/b.py").text) == [("svc/b.py", 2)]
    assert places(agent.run("cp svc/old.py svc/c.py").text) == [("svc/c.py", 1)]


def test_a_new_name_for_its_file_does_not_fix_a_finding(agent):
    agent.run("sed -i 's/x = 1/print(1)/' svc/a.py")
    agent.boundary()
    assert agent.run("git mv svc/a.py svc/b.py").text == ""
    assert agent.outcomes() == ["finding"]


def test_an_edit_is_judged_in_its_file(claude):
    claude.repo.write("svc/a.py", "# pr(1)\r\npr(2)\r\n")
    assert claude.swap("svc/a.py", "pr(1", "print(1").text == ""
    assert places(claude.swap("svc/a.py", "\npr", "\nprint").text) == [("svc/a.py", 2)]
    assert places(claude.swap("svc/old.py", "not there", "print(1)").text) == [("svc/old.py", 0)]


def test_shell_text_that_is_spelt_out_is_held_and_the_rest_is_found_afterwards(agent):
    assert places(agent.run("cat >> svc/a.py <<'END'\nprint(1)\nEND").text) == [("svc/a.py", 4)]
    assert "print" not in (agent.repo.root / "svc/a.py").read_text()
    after = agent.run("echo ')1(tnirp' | tr '()' ')(' | rev | tr '()' ')(' >> svc/old.py")
    assert not after.held and places(after.context) == [("svc/old.py", 3)]
    agent.boundary()
    assert agent.run("git checkout svc/old.py").text == ""
    assert agent.outcomes() == ["finding", "finding", "fixed"]


@pytest.mark.parametrize("host", ["claude", "codex", "opencode"])
def test_with_holds_off_a_finding_comes_with_the_result(project, host):
    agent = informed(project, host, hold=False)
    project.write("svc/a.py", "print('mine')\n")
    answer = agent.put("svc/a.py", "print('mine')\nprint('new')\n")
    assert not answer.held and places(answer.context) == [("svc/a.py", 2)]
    agent.boundary()
    assert agent.put("svc/a.py", "print('mine')\nprint('new')\nx = 1\n").text == ""
    assert agent.put("svc/a.py", "print('mine')\n").text == ""
    assert agent.outcomes() == ["finding", "kept", "fixed"]


def test_a_call_with_no_event_before_it_is_still_judged(project):
    project.write("svc/old.py", "print('old')\nprint(y)\n")
    edit = {"file_path": "svc/old.py", "old_string": "y = 1", "new_string": "print(y)"}
    assert places(Actor(project).call("Edit", edit, before=False).context) == [("svc/old.py", 2)]


def test_a_write_that_failed_has_no_finding(project):
    agent = informed(project, "opencode", hold=False)
    assert agent.call(*agent.tool("write", "svc/a.py", "print(1)\n"), **agent.failure()).text == ""


@pytest.mark.parametrize(
    "command",
    [
        "echo x >> db/migrations/001.sql",
        "sed -i s/a/b/ db/migrations/001.sql",
        "git mv db/migrations/001.sql db/1.sql",
        "rm -r db",
    ],
)
def test_a_committed_frozen_file_holds_outside_its_rules_own_files(claude, command):
    held = claude.run(command)
    assert held.held and [file for file, _ in places(held.text)] == ["db/migrations/001.sql"]
    assert "Never edit a migration that has shipped." in held.text
    claude.boundary()
    assert claude.run(command).text == ""
    assert claude.outcomes() == ["finding", "kept"]


def test_a_frozen_file_may_be_made_changed_before_its_commit_and_restored(agent):
    assert agent.put("db/migrations/002.sql", "select 1;\n").text == ""
    assert agent.swap("db/migrations/002.sql", "select 1;", "select 2;").text == ""
    agent.repo.write("db/migrations/001.sql", "create table t (\n  b int\n);\n")
    assert agent.swap("db/migrations/001.sql", "  b int", "  a int").text == ""


@pytest.mark.parametrize(
    ("path", "frontmatter"),
    [
        ("AGENTS.md", ""),
        ("CLAUDE.md", ""),
        ("web/AGENTS.md", ""),
        (".cursor/rules/a.mdc", "---\nalwaysApply: true\n---\n"),
        (".claude/rules/a.md", ""),
        (".github/instructions/a.instructions.md", "---\napplyTo: web/**\n---\n"),
    ],
)
def test_checks_count_in_every_rule_file(repo, path, frontmatter):
    repo.write(path, f"{frontmatter}No eval.\n<!-- rulecue:\nforbid: eval\\(\nin: *.js\n-->\n")
    repo.config(hold=True)
    agent = Actor(repo)
    held = agent.put("web/a.js", "eval(x)\n")
    assert held.held and f'line="1" spec="{path}">\nNo eval.' in held.text
    assert not places(agent.put("web/a.txt", "eval(x)\n").text)


def test_a_runaway_expression_is_reported_and_costs_no_rule_or_check(project):
    project.rule("slow", "svc/**", "RULE-slow.\n<!-- rulecue: forbid: ^(a|a)+$ -->")
    held = Actor(project, "codex").put("svc/a.py", "a" * 60 + "!\nprint(1)\n")
    assert "RULE-slow" in held.text and places(held.text) == [("svc/a.py", 2)]
    assert ".trellis/spec/slow.md:5" in held.notice and "took too long" in held.notice


def test_findings_keep_to_the_budget_and_count_the_rest(project):
    agent = informed(project, "codex", max_total_chars=700)
    files = "".join(f"*** Add File: svc/n{number}.py\n" + "+print(1)\n" * 9 for number in range(30))
    held = agent.call("apply_patch", {"command": f"*** Begin Patch\n{files}*** End Patch\n"})
    assert held.held and len(held.text) <= 700
    assert "And 4 more." in held.text and "rulecue check --diff" in held.text
    agent.boundary()
    assert not agent.call("apply_patch", {"command": f"*** Begin Patch\n{files}*** End Patch\n"}).held


def test_without_a_conversation_a_finding_never_holds(project):
    answer = Actor(project, "codex", session="").put("svc/a.py", "print(1)\n")
    assert not answer.held and places(answer.context) == [("svc/a.py", 1)]


@pytest.mark.parametrize(("copies", "expected"), [(1, []), (2, [("svc/new.py", 2)])])
def test_a_patch_that_moves_a_file_by_deleting_it_brings_only_its_new_lines(project, copies, expected):
    codex = informed(project, "codex")
    lines = "+print('old')\n" * copies
    patch = f"*** Begin Patch\n*** Delete File: svc/old.py\n*** Add File: svc/new.py\n{lines}*** End Patch\n"
    assert places(codex.call("apply_patch", {"command": patch}).text) == expected


@pytest.mark.parametrize(
    ("mode", "source", "is_held"),
    [
        ("replace", "print(1)\nprint(2)", True),
        ("replace", "print(2)\n# print(3)", False),
        ("insert", "print(2)", True),
        ("delete", "print(2)\nprint(3)", False),
    ],
)
def test_a_notebook_edit_is_judged_by_its_cell(claude, mode, source, is_held):
    file = claude.repo.write("svc/n.ipynb", '{"cells": [{"id": "a", "source": ["x = 1\\n", "print(1)"]}]}')
    arguments = {"notebook_path": str(file), "cell_id": "a", "edit_mode": mode, "new_source": source}
    answer = claude.send(claude.payload("before", "NotebookEdit", arguments))
    assert ("New line: print(2)" in answer.text, answer.held) == (is_held, is_held)


def test_a_frozen_file_that_is_put_back_with_git_show_has_no_finding(agent):
    agent.script("echo 'drop t' >> db/migrations/001.sql")
    agent.boundary()
    assert agent.run("git show HEAD:db/migrations/001.sql > db/migrations/001.sql").text == ""
    assert agent.outcomes() == ["finding", "fixed"]


@pytest.mark.parametrize("default", ["main", "master", "origin/HEAD"])
def test_a_migration_that_only_this_branch_has_is_not_frozen(claude, default):
    claude.repo.git("branch", "-m", "topic")
    claude.repo.git("update-ref", f"refs/{'remotes' if '/' in default else 'heads'}/{default}", "HEAD")
    claude.repo.write("db/migrations/002.sql", "select 1;\n")
    claude.repo.commit()
    assert claude.swap("db/migrations/002.sql", "select 1;", "select 2;").text == ""
    assert claude.script("rm db/migrations/002.sql").text == ""
    assert claude.swap("db/migrations/001.sql", "  a int", "  b int").held


def test_a_command_that_may_match_nothing_may_change_a_frozen_file(claude):
    command = "sed -i s/nothing/x/ db/migrations/001.sql"
    assert "This call may change it." in claude.run(command).text
    claude.boundary()
    assert claude.run(command).text == ""
    assert claude.outcomes() == ["finding", "fixed"]


def test_trailing_comments_and_docstrings_are_no_findings_and_other_strings_are(agent):
    text = 'def f():\n    """Use it for print(x)."""\n    log(1)  # in place of print(1)\n'
    assert agent.put("svc/a.py", text).text == ""
    assert agent.put("svc/a.ts", "/*\nprint(1)\n*/\n").text == ""
    assert places(agent.put("svc/b.py", 'code = "print(1)"\n').text) == [("svc/b.py", 1)]


@pytest.mark.parametrize("hold", [True, False])
def test_a_waiver_is_logged_as_waived(project, hold):
    agent = informed(project, "claude", hold=hold)
    agent.put("svc/a.py", "print(1)\n")
    agent.boundary()
    assert agent.put("svc/a.py", "print(1)  # rulecue-allow: a prompt\n").text == ""
    assert agent.outcomes() == ["finding", "waived"]
    assert "svc/a.py waives .trellis/spec/svc.md:7" in project.run("log").stdout
    assert "1 finding: 1 waived" in project.run("stats").stdout


@pytest.mark.parametrize(("host", "lines"), [("claude", 1_500_000), ("codex", 500_000), ("codex", 1_500_000)])
def test_a_write_too_large_to_check_in_time_is_still_held_for_its_rule(project, host, lines):
    project.config(hold=True)
    held = Actor(project, host).put("svc/big.py", "print(1)\n" * lines)
    assert held.held and "RULE-svc" in held.text
