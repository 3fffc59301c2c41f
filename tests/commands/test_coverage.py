"""`rulecue coverage`."""

import pytest

from rulecue import hosts
from tests.support.samples import LONG

pytestmark = pytest.mark.usefixtures("small_project")


def test_coverage_sorts_files_into_four_states(repo):
    repo.rule("long", "src/db/**", LONG)
    repo.write(".gitignore", ".*\n")
    states = {file["path"]: file["state"] for file in repo.json("coverage")["files"]}
    assert states == {"README.md": "none", "src/api/users.ts": "governed", "src/db/pool.ts": "overloaded"}
    assert "The rule most often cut is .trellis/spec/long.md, for 1 file." in repo.run("coverage").stdout
    repo.rule("all", "**")
    assert repo.json("coverage")["totals"] == {"files": 3, "governed": 1, "overloaded": 1, "catch_all": 1, "none": 0}


@pytest.mark.parametrize("host", ["claude", "codex"])
@pytest.mark.parametrize("settings", [{}, {"max_spec_chars": 9400}, {"max_spec_chars": 0}], ids=str)
def test_a_file_is_overloaded_when_preview_shows_a_cut(repo, host, settings):
    repo.config(hold=True, max_hold_chars="auto", **settings)
    repo.run("init", "--host", host)
    repo.rule("long", "src/db/**", LONG.replace("Forbidden", "Background"))
    hold = repo.json("preview", "src/db/pool.ts", "--host", host)["pages"][0]
    is_whole = all(line in hold["denial"] + hold["context"] for line in LONG.split("\n")[1:])
    states = {file["path"]: file["state"] for file in repo.json("coverage")["files"]}
    assert states["src/db/pool.ts"] == ("governed" if is_whole else "overloaded")


def test_under_auto_hold_chars_is_the_smallest_of_the_registered_hosts(repo):
    repo.config(max_hold_chars="auto")
    assert repo.json("coverage")["hold_chars"] == hosts.get("copilot").hold_cap
    repo.run("init", "--host", "codex")
    assert repo.json("coverage")["hold_chars"] == 60_000
    repo.run("init", "--host", "claude", "--user")
    assert repo.json("coverage")["hold_chars"] == hosts.get("claude").hold_cap
    repo.write(".claude/settings.json", "{broken")
    repo.config(max_hold_chars=70_000)
    assert repo.json("coverage")["hold_chars"] == 70_000


def test_the_page_replaces_no_file_that_is_not_html(repo, tmp_path):
    repo.write("src/__init__.py", "")
    repo.write("src/page.php", "<!doctype html>\n<?php ?>")
    (repo.root / "link.html").symlink_to("src/api/users.ts")
    before = repo.snapshot()
    for name in ("src/api/users.ts", "src/__init__.py", "src/page.php", "link.html"):
        assert f"{name} exists and is not HTML" in repo.run("coverage", "--html", name, status=1).stderr
    assert repo.snapshot() == before

    (tmp_path / "made-by-mktemp").touch()
    for target in (repo.write("old.HTML"), tmp_path / "made-by-mktemp", tmp_path / "made-by-mktemp"):
        repo.run("coverage", "--html", target)
        assert target.read_text().startswith("<!doctype html>")


@pytest.mark.parametrize(("limit", "state"), [(0, "governed"), (10_000, "overloaded")])
def test_overloaded_means_that_preview_lists_chosen_sections_of_the_files_own_rules(repo, limit, state):
    repo.config(hold=True, max_hold_chars=9000, max_spec_chars=0, max_whole_chars=limit, search=[".trellis/spec/"])
    repo.rule("long", "src/db/**", f"## Never\n\nShare no connection.\n\n{LONG.replace('Forbidden', 'Background')}")
    repo.write(".trellis/spec/users.md", "## Users\n\n`src/api/users.ts` lists them by name.")

    states = {file["path"]: file["state"] for file in repo.json("coverage")["files"]}
    rules = repo.json("preview", "src/db/pool.ts", "--host", "claude")["rules"]

    assert (states["src/db/pool.ts"], states["src/api/users.ts"]) == (state, "governed")
    assert any(rule["sections"] for rule in rules if not rule["searched"]) == (state == "overloaded")
    assert "1 searched document" in repo.run("coverage").stdout
