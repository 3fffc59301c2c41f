"""`rulecue list`."""

import re

import pytest

pytestmark = pytest.mark.usefixtures("small_project")
TEXT = "Open one pool for the whole process, and give each connection back when its query is done."


@pytest.fixture
def varied(repo):
    repo.rule("db", "src/db/**", f"{TEXT}\n\nClose it last.")
    repo.write(".cursor/rules/db.mdc", f"---\nglobs: src/**/pool.ts\n---\n{TEXT}")
    repo.write(".cursor/rules/tone.mdc", "---\nalwaysApply: true\n---\nBe brief.")
    repo.write(".trellis/spec/backend/errors.md", "Handlers in `src/api/users.ts` hide errors.")
    repo.write(".trellis/spec/commits.md", "<!-- rulecue: commands: git commit -->\nSay why.")
    repo.write(".trellis/spec/broken.md", b"\xff\xfe\xfd")
    repo.write("src/AGENTS.md", "No globals.\n<!-- rulecue: forbid: global -->")
    repo.rule("sql", "src/**", "<!-- rulecue: when: SELECT -->\nName the columns.")
    repo.rule("stray", "src/**", folder="notes")
    return repo


def test_list_says_how_each_rule_file_is_triggered_or_why_it_is_not(varied):
    rules = {entry["path"]: entry for entry in varied.json("list")["rules"]}
    assert {path: (entry["format"], entry["triggers"], entry["files"]) for path, entry in rules.items()} == {
        ".cursor/rules/db.mdc": ("cursor", ["path"], 1),
        ".cursor/rules/tone.mdc": ("cursor", ["always"], 0),
        ".trellis/spec/api.md": ("trellis", ["path"], 1),
        ".trellis/spec/backend/errors.md": ("trellis", [], 0),
        ".trellis/spec/broken.md": ("trellis", [], 0),
        ".trellis/spec/commits.md": ("trellis", ["command"], 0),
        ".trellis/spec/db.md": ("trellis", ["path"], 1),
        ".trellis/spec/sql.md": ("trellis", ["path", "content"], 3),
        "notes/stray.md": (None, [], 0),
        "src/AGENTS.md": ("agents", ["folder"], 2),
    }
    assert all(bool(entry["reason"]) != entry["delivered"] for entry in rules.values())
    assert rules[".cursor/rules/db.mdc"]["copy_of"] == ".trellis/spec/db.md"
    assert rules[".cursor/rules/db.mdc"]["chars"] == len(TEXT)
    assert rules[".trellis/spec/db.md"]["copies"] == [".cursor/rules/db.mdc"]
    assert "alwaysApply" in rules[".cursor/rules/tone.mdc"]["reason"]
    assert "UTF-8" in rules[".trellis/spec/broken.md"]["fix"]
    assert "rulecue scope" in rules[".trellis/spec/backend/errors.md"]["fix"]
    assert "`sources`" in rules["notes/stray.md"]["fix"]
    assert (rules["src/AGENTS.md"]["patterns"], rules["src/AGENTS.md"]["checks"]) == (["src/**"], 1)
    text = varied.run("list").stdout
    assert all(path in text for path in rules)


def test_list_can_name_the_governed_files(repo):
    assert repo.json("list", "--files")["rules"][0]["governed"] == ["src/api/users.ts"]
    assert repo.run("list", "--files").stdout.endswith(".trellis/spec/api.md governs\n  src/api/users.ts\n")


def test_all_commands_count_rules_alike(varied):
    assert varied.json("list")["totals"] == {"rule_files": 9, "rules": 5, "copies": 1, "searched": 0}
    check = varied.json("check", status=1)
    assert (check["rule_files"], check["scoped"]) == (9, 5)
    texts = [varied.run("init", "--host", "pi"), varied.run("list"), varied.run("check", status=1)]
    assert [re.findall(r"(\d+) rules to deliver", done.stdout) for done in texts] == [["5"]] * 3
    stats = varied.json("stats")
    assert len(stats["never_fired"] + stats["match_nothing"]) == 5


def test_searched_documents_are_told_from_those_that_are_left_out(repo):
    repo.config(search=[".trellis/spec/", "docs/", "handbok/"])
    repo.write(".trellis/spec/errors.md", "Never hide an error.")
    repo.write(".trellis/spec/template.md", "# Hooks\n\n(To be filled by the team)")
    repo.rule("nowhere", [])
    repo.write("docs/style.md", "Keep lines short.")
    repo.rule("scoped", "src/**", folder="docs")
    searched = [".trellis/spec/errors.md", "docs/style.md"]

    rules = {entry["path"]: entry for entry in repo.json("list")["rules"]}
    assert [path for path, entry in rules.items() if entry["triggers"] == ["search"] and entry["searched"]] == searched
    assert {path: entry["reason"] for path, entry in rules.items() if not entry["delivered"]} == {
        ".trellis/spec/nowhere.md": "it has `paths: []`, so it governs no file and is not searched",
        ".trellis/spec/template.md": "it has not been filled in",
        "docs/scoped.md": "it is in no rule folder",
        "handbok/": "`search` names it, and it is not there",
    }
    assert "Searched for what a change needs" in repo.run("list").stdout

    assert [entry["path"] for entry in repo.json("explain", "src/api/users.ts")["searched"]] == searched
    own = repo.json("explain", "docs/style.md")
    assert own["as_rule"]["searched"] and [entry["path"] for entry in own["searched"]] == searched[:1]
    notes = [finding["file"] for finding in repo.json("check")["findings"] if finding["code"] == "left-out"]
    assert notes == ["docs/scoped.md", "handbok/"]
