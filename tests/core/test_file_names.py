"""File names as other systems and locales spell them."""

import os

import pytest

from tests.support.agents import Agent
from tests.support.faults import linux_only


@pytest.fixture
def repo(repo):
    repo.rule("api", "src/**")
    return repo


@linux_only
@pytest.mark.parametrize(
    "env", [{}, {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}], ids=["utf-8", "ascii"]
)
def test_odd_file_names_and_locales(repo, env):
    repo.rule("规则", "说明/**", "不要这样。", description="说明")
    repo.rule(os.fsdecode(b"odd\xff\nname"), "odd/**", "RULE-odd.")
    repo.write(os.fsdecode(b"odd/\xfe\n.ts"))
    repo.write("说明/读我.md")
    agent = Agent(repo, "codex", env=env)
    text = agent.write("说明/读我.md").context
    assert 'file="说明/读我.md" spec=".trellis/spec/规则.md"' in text and "不要这样。" in text
    text = agent.shell("cat odd/*").context
    assert "RULE-odd" in text and text.encode()
    for command in (
        ["check"],
        ["coverage"],
        ["coverage", "--html"],
        ["log"],
        ["explain", "odd/a"],
        ["preview", "说明/a"],
    ):
        repo.run(*command, env=env)
    assert repo.matches("说明/a", env=env) == [".trellis/spec/规则.md"]


def test_windows_style_paths(repo):
    def read(path):
        return Agent(repo, session=path).call("Read", {"file_path": path}).context

    assert 'file="src/deep/a.ts"' in read("src\\deep\\a.ts")
    assert "RULE-api" in read(f"{repo.root}\\src\\a.ts")
    repo.rule("all", "**")
    assert read("C:\\Users\\me\\src\\a.ts") == ""
