"""What looks like a rule and is not delivered."""

from rulecue.core import git
from rulecue.rules import left_out
from rulecue.rules.library import Library
from tests.support.repo import Repo

SCOPED = "---\nglobs: src/**\n---\n"


def found(repo):
    files = [path for path in git.files(str(repo.root)) if not path.endswith("/")]
    return left_out.find(Library([str(repo.root)]), files)


def test_each_is_named_with_its_cure(repo):
    repo.config(sources=["trellis", "claude", "cursor", "copilot", "agents"], exclude=["legacy.md"])
    repo.write(".gitignore", "out/\nrepos/\n.windsurf/\n")
    Repo(repo.root / "repos/orders", repo.home).write("src/AGENTS.md", "Orders.")
    Repo(repo.root / "clone", repo.home).rule("a", "**")
    cases = {
        ".trellis/spec/a.md": ("", "no-paths", "add `paths`"),
        ".claude/rules/always.md": ("", "always-on", "`always_on: true`"),
        ".claude/rules/legacy.md": (SCOPED, "excluded", "out of `exclude`"),
        ".cursor/rules/manual.mdc": ("---\nalwaysApply: false\n---\n", "not-by-path", "add `globs`"),
        ".github/instructions/a.instructions.md": ("---\nexcludeAgent: coding-agent\n---\n", "other-agent", "remove"),
        ".windsurf/rules/a.md": (SCOPED, "not-in-sources", "add `windsurf` to `sources`"),
        ".roo/rules/a.md": ("", "unknown-place", "add `.roo/rules/` to `sources`, and give it `paths`"),
        "docs/guide/a.md": (SCOPED, "unknown-place", "add `docs/guide/` to `sources`"),
        "pkg/AGENT.md": ("", "unknown-place", "rename it to AGENTS.md"),
        "out/site/AGENTS.md": ("", "ignored", "have git track"),
    }
    for path, (frontmatter, _, _) in cases.items():
        repo.write(path, f"{frontmatter}{path} has words of its own.")
    Repo(repo.home, repo.home, git=False).rule("own", "**", folder=".claude/rules")
    cases["repos/orders/"] = ("", "checkout", "add `repos/orders` to `checkouts`")
    cases["clone/"] = ("", "checkout", "add `clone` to `checkouts`")
    cases["~/.claude/rules/"] = ("", "home", "to `sources` in ~/.config/rulecue/config.yaml")

    entries = found(repo)
    assert {entry.path: entry.code for entry in entries} == {path: code for path, (_, code, _) in cases.items()}
    assert [entry.path for entry in entries if cases[entry.path][2] not in entry.fix] == []


def test_what_reaches_the_agent_another_way_or_is_no_rule_is_not_named(repo):
    text = "Keep each handler short.\nName it after its route.\nReturn a typed error.\n"
    repo.config(sources=["claude", "cursor", "agents"], checkouts=["clone"])
    repo.write(".gitignore", "node_modules/\n")
    repo.rule("api", "src/**", f"{text}\n@parts/more.md", folder=".claude/rules")
    repo.write(".claude/rules/parts/more.md", "More.")
    repo.write(".cursor/rules/api.mdc", f"---\nalwaysApply: true\n---\n{text}And one line more.")
    repo.write(".windsurf/rules/api.md", SCOPED + text)
    repo.write(".cursor/rules/README.md", "About these.")
    repo.write(".claude/skills/a/SKILL.md", "---\nname: a\n---\nA skill.")
    for path in ("AGENTS.md", "CLAUDE.md", ".cursorrules", "node_modules/x/AGENTS.md", "docs/agents.md"):
        repo.write(path, "Notes.")
    Repo(repo.root / "clone", repo.home).write("AGENTS.md", "Theirs.")

    assert [entry.path for entry in found(repo)] == []
    assert left_out.named_checkouts(Library([str(repo.root)])) == ["clone/"]


def test_what_no_format_lists_is_named_too(repo):
    outside = Repo(repo.root.parent / "outside", repo.home, git=False)
    outside.write("AGENTS.md", "Theirs.")
    repo.config(sources=["docs/gone/"])
    Repo(repo.home, repo.home, git=False).write(".config/rulecue/config.yaml", "spec_injection:\n  sources: [~/gone]\n")
    repo.write(".gitignore", ".roo/\nAGENTS.override.md\n")
    expected = {"docs/gone/": "missing", "~/gone/": "missing", "theirs/": "link"}
    for path in (".roo/rules/a.md", "pkg/AGENTS.override.md", ".claude/rules/a.markdown", ".continue/rules/a.yaml"):
        repo.write(path, f"{SCOPED}{path} has words of its own.")
        expected[path] = "unknown-place"
    repo.write("pkg/a.ts")
    repo.write(".claude/rules/old.md.disabled", f"{SCOPED}Turned off.")
    for path in ("pkg/AGENTS.md", ".claude/rules/shared"):
        (repo.root / path).symlink_to("gone")
        expected[path] = "link"
    (repo.root / "theirs").symlink_to(outside.root)
    assert {entry.path: entry.code for entry in found(repo)} == expected
