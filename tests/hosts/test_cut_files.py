"""What Codex drops from its AGENTS.md files comes before the first write, and what it has does not."""

import os
import re

import pytest

from tests.support.agents import Agent
from tests.support.samples import long_instructions


def lines_in(text):
    return re.findall(r"LINE-\w+-\d+-\d+", text)


def lost_lines(content, room=32_768):
    data = content.encode()
    return lines_in(data[data.rfind(b"\n", 0, room) + 1 :].decode())


def codex(repo, folder=""):
    agent = Agent(repo, "codex", cwd=repo.root / folder)
    agent.boundary()
    return agent


@pytest.mark.parametrize("setting", ["none", "trellis", "always_on"])
@pytest.mark.parametrize("form", ["- {}\n", "{}\n", "{}\r\n\r\n", "| {} | 表 |\n"])
def test_the_lost_part_comes_whole_in_one_hold_and_only_once(repo, setting, form):
    content = long_instructions(46_000, form=form)
    repo.write("AGENTS.md", content)
    os.symlink("AGENTS.md", repo.root / "CLAUDE.md")
    if setting != "none":
        repo.config(always_on=setting == "always_on")
    agent = codex(repo)
    answer = agent.write("src/a.py")
    assert answer.held and lines_in(answer.text) == lost_lines(content)
    assert f"## Part {lost_lines(content)[0].split('-')[2]}" in answer.text
    agent.boundary()
    assert not (agent.write("src/a.py") + agent.write("docs/b.md")).text
    agent.compact()
    assert lines_in(agent.write("src/a.py").text) == lost_lines(content)


def test_a_read_and_a_hold_share_the_lost_part_beside_other_rules(repo):
    content = long_instructions(80_000)
    repo.write("AGENTS.md", content)
    repo.rule("api", "src/**")
    repo.write("src/a.py")
    agent = codex(repo)
    text = agent.read("src/a.py").text
    agent.boundary()
    text += agent.write("src/a.py").text
    assert lines_in(text) == lost_lines(content) and text.count("RULE-api.") == 1


@pytest.mark.parametrize("name", ["AGENTS.md", "AGENTS.override.md", "TEAM.md"])
def test_the_limit_is_shared_by_the_files_down_to_the_start_folder(repo, name):
    settings = "project_doc_max_bytes = 9000\nproject_doc_fallback_filenames = ['TEAM.md']"
    repo.write("../home/.codex/config.toml", settings)
    root, middle, last = (long_instructions(6000, word) for word in ("root", "middle", "last"))
    repo.write(name, root)
    repo.write(f"a/{name}", middle)
    repo.write(f"a/b/{name}", last)
    agent = codex(repo, "a/b")
    assert not agent.write("../../c.py").text
    assert lines_in(agent.write("../c.py").text) == lost_lines(middle, 9000 - len(root))
    assert lines_in(agent.write("c.py").text) == lines_in(last)


@pytest.mark.parametrize("always_on", [False, True])
def test_an_include_before_the_cut_comes_only_with_always_on(repo, always_on):
    content = "@first.md\n\n" + long_instructions(40_000) + "\n@last.md\n"
    repo.write("AGENTS.md", content)
    repo.write("first.md", "RULE-first.")
    repo.write("last.md", "RULE-last.")
    repo.config(always_on=always_on)
    text = codex(repo).write("a.py").text
    assert lines_in(text) == lost_lines(content)
    assert ("RULE-first." in text, "RULE-last." in text) == (always_on, True)


def test_what_the_agent_read_of_the_lost_part_is_not_sent(repo):
    content = long_instructions(46_000)
    repo.write("AGENTS.md", content)
    agent, end = codex(repo), content[content.rindex("## Part") :]
    agent.shell("tail -n 12 AGENTS.md", **agent.showing(end))
    agent.boundary()
    assert lines_in(agent.write("a.py").text) + lines_in(end) == lost_lines(content)


def test_the_users_own_choices_are_kept(repo):
    repo.write("AGENTS.md", long_instructions(46_000))
    assert not Agent(repo, "claude").write("a.py").text
    repo.config(max_total_chars=5000)
    assert 0 < len(Agent(repo, "codex").write("a.py").text) <= 5000
    repo.config(exclude=["AGENTS.md"])
    assert not Agent(repo, "codex", session="excluded").write("a.py").text
    repo.config(hold=True)
    for limit in (0, 50_000):
        repo.write("../home/.codex/config.toml", f"project_doc_max_bytes = {limit}")
        assert not Agent(repo, "codex", session=f"limit {limit}").write("a.py").text


def test_doctor_names_the_first_section_that_is_lost(repo):
    def warnings():
        checks = repo.json("doctor")["checks"]
        return [check["message"] for check in checks if "drops" in check["message"]]

    repo.run("init", "--host=codex")
    repo.write("AGENTS.md", long_instructions(30_000))
    assert not warnings()
    repo.write("api/AGENTS.md", long_instructions(5000))
    (warning,) = warnings()
    assert warning.startswith("api/AGENTS.md:") and "when started in api/" in warning
    content = long_instructions(46_000)
    repo.write("AGENTS.md", content)
    line, part = content[:32_768].count("\n") + 1, content[:32_768].count("## Part")
    assert warnings()[0].startswith(f"AGENTS.md:{line}: Codex loads 32,768 bytes")
    assert warnings()[0].endswith(f'last {len(content) - 32_768:,} bytes, starting in the section "Part {part}"')


def test_preview_lists_the_cut_file_as_a_rule(repo):
    repo.write("AGENTS.md", long_instructions(46_000))
    report = repo.json("preview", "--host=codex", "a.py")
    assert report["held"] and [rule["path"] for rule in report["rules"]] == ["AGENTS.md"]
