"""Whose rules count."""

import re
import time

import pytest

from tests.support.agents import Agent
from tests.support.library import governing, text_for
from tests.support.repo import Repo


@pytest.fixture
def other(repo):
    other = Repo(repo.root.parent / "other", repo.home)
    other.rule("foreign", "**")
    other.write("src/AGENTS.md", "RULE-foreign-agents.")
    other.commit()
    return other


def test_another_checkout_supplies_nothing_even_after_a_cd(repo, other):
    assert not Agent(repo).read(other.root / "src/a.ts").text
    assert not Agent(repo, cwd=other.root, env={"CLAUDE_PROJECT_DIR": str(repo.root)}).read("src/a.ts").text
    codex = Agent(repo, "codex")
    codex.extra = {"cwd": str(other.root)}
    assert not codex.write("src/a.ts").text


def test_a_clone_inside_the_project_supplies_nothing_and_a_submodule_does(repo, other):
    repo.rule("outer", "**/*.ts")
    repo.git("clone", other.root, "vendor/clone")
    repo.git("submodule", "add", other.root, "vendor/module")
    assert repo.matches("vendor/clone/src/a.ts") == [".trellis/spec/outer.md"]
    inner = ["vendor/module/src/AGENTS.md", "vendor/module/.trellis/spec/foreign.md"]
    assert repo.matches("vendor/module/src/a.ts") == [*inner, ".trellis/spec/outer.md"]


@pytest.mark.parametrize("place", ["../linked", ".claude/worktrees/w"])
def test_a_linked_worktree_has_its_own_rules(repo, place):
    repo.rule("api", "**/src/**")
    repo.write(".gitignore", ".claude/\n")
    repo.commit()
    repo.git("worktree", "add", place)
    linked = (repo.root / place).resolve()
    (linked / ".trellis/spec/api.md").write_text("---\npaths: src/**\n---\nRULE-linked.")
    text = Agent(repo).read(linked / "src/a.ts").context
    assert "RULE-linked" in text and "RULE-api" not in text
    assert "RULE-api" in Agent(repo, cwd=linked, session="two").read(repo.root / "src/a.ts").context


def test_a_folder_cannot_claim_to_be_a_worktree(repo, tmp_path):
    impostor = Repo(tmp_path / "impostor", repo.home, git=False)
    impostor.write(".git", f"gitdir: {repo.root}/.git\n")
    impostor.rule("foreign", "**")
    assert not Agent(repo).read(impostor.root / "a.ts").text


def test_ignored_folders_supply_nothing_but_ignored_rule_folders_count(repo):
    repo.rule("root", ["build/**", "pkg/**", "node_modules/**"], folder=".claude/rules")
    for folder in ("node_modules/x", "build", "pkg"):
        repo.write(f"{folder}/AGENTS.md", f"In {folder}.")
    repo.rule("nested", "*.ts", folder="pkg/.claude/rules")
    repo.write("build/.trellis/config.yaml", "spec_injection:\n  enabled: false\n")
    repo.write(".gitignore", ".claude/\nbuild/\n")
    assert governing(repo, "node_modules/x/a.ts") == governing(repo, "build/a.ts") == [".claude/rules/root.md"]
    assert "pkg/.claude/rules/nested.md" in governing(repo, "pkg/a.ts")
    assert Agent(repo, "codex").write("build/a.ts").held
    repo.write(".gitignore", "pkg\n")
    assert governing(repo, "pkg/a.ts") == [".claude/rules/root.md"]
    assert "build/AGENTS.md" in governing(repo, "build/a.ts")


@pytest.mark.parametrize(
    ("ignore_file", "lines", "counts"),
    [
        (".gitignore", "out/*", False),
        ("out/.gitignore", "*", False),
        (".git/info/exclude", "out", False),
        (".gitignore", "out/*\n!out/AGENTS.md", True),
        (".gitignore", "AGENTS.md", True),
    ],
)
def test_a_folder_is_ignored_in_any_of_git_s_ways(repo, ignore_file, lines, counts):
    repo.write("out/AGENTS.md", "Text.")
    repo.write(ignore_file, lines)
    assert governing(repo, "out/a.ts") == (["out/AGENTS.md"] if counts else [])


def test_a_folder_with_tracked_files_is_not_ignored(repo):
    repo.write("lib/AGENTS.md", "Text.")
    repo.write("lib/a.ts")
    repo.write(".gitignore", "lib/\n")
    time.sleep(0.05)
    assert governing(repo, "lib/a.ts") == []
    repo.git("add", "-f", "lib/a.ts")
    assert governing(repo, "lib/a.ts") == ["lib/AGENTS.md"]


def test_a_worktree_that_lacks_an_ignored_rule_folder_uses_the_main_checkout_s(repo):
    repo.write(".gitignore", ".claude/\n.trellis/\n")
    repo.write("pkg/a.ts")
    repo.write(".cursor/rules/gone.mdc", "---\nglobs: *.ts\n---\nRULE-gone.")
    repo.commit()
    repo.rule("root", "pkg/**", folder=".claude/rules")
    repo.rule("nested", "*.ts", folder="pkg/.claude/rules")
    repo.config(hold=True)
    repo.git("worktree", "add", "../linked")
    linked = repo.root.parent / "linked"
    repo.git("rm", "-r", ".cursor", cwd=linked)
    answer = Agent(repo, cwd=linked).write("pkg/a.ts")
    assert answer.held and "RULE-gone" not in answer.text
    assert "RULE-nested" in answer.text and f'spec="{repo.root}/.claude/rules/root.md"' in answer.text
    Repo(linked, repo.home, git=False).rule("own", "pkg/**", folder=".claude/rules")
    assert set(repo.matches("pkg/a.ts", cwd=linked)) == {
        ".claude/rules/own.md",
        f"{repo.root}/pkg/.claude/rules/nested.md",
    }


@pytest.mark.parametrize("written", ["repos/*", "repos/orders", "./repos/orders/", "repos/**"])
def test_a_named_checkout_supplies_its_rules_and_has_its_own_ignore_files(repo, other, written):
    repo.rule("outer", "**/*.ts")
    repo.write(".gitignore", "repos/\n")
    repo.git("clone", other.root, "repos/orders")
    repo.write("repos/orders/.gitignore", "dist\n")
    assert governing(repo, "repos/orders/src/a.ts") == []
    repo.config(checkouts=[written])
    inner = ["repos/orders/src/AGENTS.md", "repos/orders/.trellis/spec/foreign.md"]
    assert governing(repo, "repos/orders/src/a.ts") == [*inner, ".trellis/spec/outer.md"]
    assert governing(repo, "repos/orders/dist/a.ts") == []
    repo.config(checkouts=[written, "!repos/orders"])
    assert governing(repo, "repos/orders/src/a.ts") == []


def test_an_empty_git_folder_makes_no_checkout(tmp_path, home):
    stranger = Repo(tmp_path.resolve() / "shared", home, git=False)
    stranger.rule("stranger", "**")
    (stranger.root / ".git").mkdir()
    project = Repo(stranger.root / "project", home, git=False)
    project.rule("own", "src/**")
    project.write("src/AGENTS.md", "Text.")
    (project.root / "src/.git").mkdir()
    assert governing(project, "src/a.ts") == [".trellis/spec/own.md", "src/AGENTS.md"]


def test_a_home_that_is_a_repository_lends_no_other_tool_s_rules(home):
    dotfiles = Repo(home, home)
    dotfiles.rule("personal", "**/*.ts", folder=".claude/rules")
    dotfiles.write("notes.md", "SECRET")
    dotfiles.write("work/src/AGENTS.md", "RULE-src. @../../notes.md")
    text = Agent(dotfiles, "codex", cwd=home / "work").write("src/a.ts").text
    assert "RULE-src" in text and "RULE-personal" not in text and "SECRET" not in text


def test_a_link_that_leaves_the_project_is_followed_only_to_patterns(repo, other):
    secret = other.write("secret.md", "SECRET")
    repo.write(".trellis/spec/keep.md")
    repo.write("src/a.ts")
    (repo.root / "src/AGENTS.md").symlink_to(secret)
    (repo.root / ".trellis/spec/secret.md").symlink_to(secret)
    (repo.root / ".trellis/spec/shared.md").symlink_to(other.root / ".trellis/spec/foreign.md")
    (repo.root / "vendor").symlink_to(other.root / "src")
    answer = Agent(repo, "codex").write("src/a.ts")
    assert "RULE-foreign." in answer.text and "SECRET" not in answer.text + answer.notice
    assert "src/AGENTS.md:1: it links to a file outside the project" in answer.notice
    assert repo.matches("vendor/a.ts") == [".trellis/spec/shared.md"]


def test_a_file_is_governed_through_a_link_to_it_or_to_the_project(repo, tmp_path):
    repo.rule("api", "src/**")
    repo.write("src/a.ts")
    (repo.root / "alias.ts").symlink_to("src/a.ts")
    (repo.root / "lib").symlink_to("src")
    (tmp_path / "shortcut").symlink_to(repo.root)
    for path in ("alias.ts", "lib/new.ts", tmp_path / "shortcut/src/a.ts", "docs/../src/a.ts"):
        assert repo.matches(path) == [".trellis/spec/api.md"]


def test_nested_roots_both_apply_and_the_inner_configuration_rules(repo):
    repo.rule("outer", "pkg/**")
    repo.rule("inner", "src/*.ts", folder="pkg/.trellis/spec")
    repo.write("pkg/.trellis/config.yaml", "spec_injection:\n  hold: false\n")
    answer = Agent(repo, "codex", cwd=repo.root / "pkg").write("src/a.ts")
    assert answer.context.index("RULE-inner") < answer.context.index("RULE-outer")
    assert not answer.held


def test_a_project_needs_no_git_and_the_home_folder_is_not_its_root(home):
    project = Repo(home / "work/project", home, git=False)
    project.rule("api", "src/**")
    Repo(home, home, git=False).rule("personal", "**", folder=".claude/rules")
    assert project.matches("a.ts", cwd=project.write("src/a.ts").parent) == [".trellis/spec/api.md"]


def test_nothing_that_a_project_supplies_is_executed(repo, tmp_path):
    trap = f"#!/bin/sh\ntouch {tmp_path}/ran\n"
    for name in ("git", "monitor"):
        repo.write(name, trap).chmod(0o755)
    for name in ("json.py", "yaml.py", "rulecue/__init__.py", "sitecustomize.py"):
        repo.write(name, f"open('{tmp_path}/ran', 'w')")
    repo.write(
        ".trellis/config.yaml", f"spec_injection:\n  hold: !!python/object/apply:os.system ['touch {tmp_path}/ran']\n"
    )
    repo.write("pkg/AGENTS.md", "RULE-pkg.")
    repo.git("config", "core.fsmonitor", repo.root / "monitor")
    assert Agent(repo, "codex").write("pkg/a.ts").held
    repo.run("check", status=1)
    repo.write(".gitignore", "changed\n")
    Agent(repo, "codex", env={"PATH": f".:{repo.env['PATH']}"}).shell("cat $(./monitor) pkg/a.ts")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("link", "target", "sent"), [(".claude/rules/a.md", "team/a.md", False), (".claude/rules/team", "team", True)]
)
def test_a_rule_from_outside_includes_markdown_beside_it_only_if_its_folder_is_linked(repo, other, link, target, sent):
    other.rule("a", "src/**", "RULE-a.\n@common.md\n@key.pem", folder="team")
    other.write("team/common.md", "COMMON")
    other.write("team/key.pem", "SECRET")
    (repo.root / link).parent.mkdir(parents=True)
    (repo.root / link).symlink_to(other.root / target)
    text = Agent(repo, "codex").write("src/a.ts").text
    assert "RULE-a." in text and "SECRET" not in text
    assert ("COMMON" in text) == sent


def test_a_link_is_followed_into_another_project_s_rule_folder_but_not_into_the_home_s(repo, other):
    for folder, owner in (("a", other), ("b", Repo(repo.home, repo.home, git=False))):
        (repo.root / folder).mkdir()
        (repo.root / folder / "AGENTS.md").symlink_to(owner.write(".claude/rules/style.md", "Be brief."))
    assert governing(repo, "a/x.ts") == ["a/AGENTS.md"]
    assert governing(repo, "b/x.ts") == []


def test_a_worktree_uses_the_main_checkout_s_ignored_rules_in_a_tracked_folder(repo):
    repo.write(".gitignore", ".claude/rules/local/\n*.local.md\n")
    for name in ("team", "gone", "local/one", "two.local"):
        repo.rule(name, "src/**", folder=".claude/rules")
    repo.commit()
    repo.git("worktree", "add", "../linked")
    linked = repo.root.parent / "linked"
    repo.git("rm", ".claude/rules/gone.md", cwd=linked)
    borrowed = {f"{repo.root}/.claude/rules/{name}.md" for name in ("local/one", "two.local")}
    assert set(repo.matches("src/a.ts", cwd=linked)) == {".claude/rules/team.md", *borrowed}


@pytest.mark.parametrize(
    ("path", "is_tracked", "is_sent"),
    [
        ("prod.env", False, False),
        ("prod.env", True, False),
        (".envrc", True, False),
        ("certs/server.pem", True, False),
        ("deploy/account.json", True, False),
        ("settings.json", False, False),
        ("notes.txt", False, False),
        (".claude/rules/api.key", False, False),
        (".claude/rules/tokens.json", False, False),
        ("settings.json", True, True),
        (".env.example", True, True),
        ("docs/new.md", False, True),
        (".claude/rules/parts/more.md", False, True),
    ],
)
def test_an_include_brings_markdown_and_tracked_files_but_no_secret(repo, codex, path, is_tracked, is_sent):
    repo.write(".gitignore", ".claude/\n")
    repo.rule("a", "src/**", f"RULE-a. Never read @{path} at all.", folder=".claude/rules")
    repo.write(path, "CONTENT -----BEGIN PRIVATE KEY-----" if "account" in path else "CONTENT here\n")
    if is_tracked:
        repo.git("add", path)
    answer = codex.write("src/a.ts")
    assert "RULE-a" in answer.text
    assert ("CONTENT" in answer.text + answer.notice) == is_sent


def test_an_include_follows_its_file_into_git_and_out_again(repo):
    repo.rule("a", "src/**", "@settings.json")
    repo.write("settings.json", "CONTENT here\n")
    for command, is_sent in ((("status",), False), (("add", "."), True), (("rm", "--cached", "settings.json"), False)):
        repo.git(*command)
        time.sleep(0.05)
        assert ("CONTENT" in text_for(repo, "src/a.ts")) == is_sent


@pytest.mark.parametrize("folder", ["", "pkg/"])
def test_cline_s_workflows_hooks_and_skills_are_no_rules(repo, codex, folder):
    repo.config(always_on=True)
    for name in ("workflows/release", "hooks/README", "skills/pdf/SKILL", "style", "react/hooks/use"):
        repo.write(f"{folder}.clinerules/{name}.md", f"RULE-{name}.")
    assert re.findall(r"RULE-([\w/]+)", codex.write("pkg/a.ts").text) == ["react/hooks/use", "style"]
