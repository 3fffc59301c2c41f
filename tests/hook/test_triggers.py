"""Which calls bring rules, and how the hook is turned off."""

import pytest

from tests.support.agents import Agent, Answer


def test_no_rule_governs_its_own_file(repo):
    repo.rule("docs", "**/*.md")
    assert not Agent(repo, "codex").write(".trellis/spec/docs.md").text
    assert Agent(repo, "codex").write(".trellis/spec/other.md").held


@pytest.mark.parametrize(
    ("tools", "tool", "delivered"),
    [
        (["Read"], "Read", True),
        (["Read"], "Edit", False),
        (["edit"], "NotebookEdit", True),
        (["Edit"], "MultiEdit", False),
        (["Write"], "Write", True),
        ([], "Read", False),
    ],
)
def test_tools_are_logical_triggers(repo, tools, tool, delivered):
    repo.rule("api", "src/**")
    repo.config(tools=tools)
    key = "notebook_path" if tool == "NotebookEdit" else "file_path"
    assert bool(Agent(repo).call(tool, {key: "src/a.ts"}).context) == delivered


def test_shell_reads_are_read_and_shell_writes_and_patches_are_edit(repo):
    repo.rule("api", "src/**")
    repo.config(tools=["Edit"])
    assert not Agent(repo, "codex").shell("cat src/a.ts").text
    assert Agent(repo, "codex").shell("echo > src/a.ts").held
    repo.config(tools=["Read", "Write"])
    assert not Agent(repo, "codex", session="two").write("src/a.ts").text


@pytest.mark.parametrize("env", [{"TRELLIS_HOOKS": "0"}, {"TRELLIS_DISABLE_HOOKS": "1"}, {}])
def test_the_hook_can_be_turned_off_and_pull_mode_still_works(repo, env):
    repo.rule("api", "src/**")
    repo.write(".trellis/spec/broken.md", b"\xff")
    repo.config(enabled=bool(env))
    assert Agent(repo, "codex", env=env).write("src/a.ts") == Answer()
    assert repo.matches("src/a.ts", env=env) == [".trellis/spec/api.md"]
