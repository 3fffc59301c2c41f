"""The person's own configuration and rules."""

import time

import pytest

from rulecue.rules.library import Library
from tests.support.library import governing, problems_at, text_for
from tests.support.repo import Repo


@pytest.fixture
def person(home):
    return Repo(home, home, git=False)


def configure(person, *lines, folder=".config"):
    person.write(f"{folder}/rulecue/config.yaml", "spec_injection:\n" + "".join(f"  {line}\n" for line in lines))


def test_personal_settings_win_key_by_key_and_follow_their_file(repo, person):
    repo.config(hold=True, max_pages=3)
    repo.write("pkg/.trellis/config.yaml", "spec_injection:\n  max_pages: 2\n")
    for written, hold in (("false", False), ("[codex]", ["codex"])):
        configure(person, f"hold: {written}")
        time.sleep(0.05)
        found = [Library([str(repo.root)]).settings(str(repo.root / path)) for path in ("a", "pkg/a")]
        assert [(settings.hold, settings.max_pages) for settings in found] == [(hold, 3), (hold, 2)]


def test_personal_rules_start_at_the_project_s_root_and_may_be_linked_from_dotfiles(repo, person, monkeypatch):
    person.rule("python", "src/*.py", "@parts/style.md", folder="dotfiles/rules")
    person.write("dotfiles/rules/parts/style.md", "Prefer pathlib.")
    (person.root / "elsewhere/rulecue").mkdir(parents=True)
    (person.root / "elsewhere/rulecue/rules").symlink_to(person.root / "dotfiles/rules")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(person.root / "elsewhere"))
    repo.config(sources=[], exclude=["*.md"])
    assert governing(repo, "src/a.py") == ["~/elsewhere/rulecue/rules/python.md"]
    assert text_for(repo, "src/a.py") == "Prefer pathlib."
    assert governing(repo, "pkg/src/a.py") == []


def test_personal_sources_only_add(repo, person):
    for name, folder in (("trellis", ".trellis/spec"), ("claude", ".claude/rules"), ("own", "scratch/rules")):
        repo.rule(name, "src/**", folder=folder)
    person.rule("home", "*.ts", folder=".claude/rules")
    assert len(governing(repo, "src/a.ts")) == 2
    configure(person, "sources: [claude, ~/.claude/rules, scratch/rules]")
    assert len(governing(repo, "src/a.ts")) == 4
    repo.config(sources=["cursor"])
    assert governing(repo, "src/a.ts") == [".claude/rules/claude.md", "scratch/rules/own.md", "~/.claude/rules/home.md"]


@pytest.mark.parametrize("written", ["~/.claude/rules/", "$HOME/.claude/rules", "../home/.claude/rules", "linked"])
def test_a_project_cannot_name_the_home(repo, person, written):
    person.rule("home", "**", folder=".claude/rules")
    (repo.root / "linked").symlink_to(person.root / ".claude/rules")
    repo.config(sources=[written])
    assert governing(repo, "a.ts") == []
    assert "folders inside the project" in problems_at(repo, "a.ts")[0]


def test_a_fault_in_the_personal_file_is_told_with_its_name(repo, person, codex):
    person.write(".config/rulecue/config.yaml", "hold: false\nspec_injection:\n  scan: true\n")
    repo.rule("api", "src/**")
    assert "~/.config/rulecue/config.yaml:1: `hold` is outside" in codex.write("src/a.ts").notice
