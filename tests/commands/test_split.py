"""`rulecue split`, as a real process."""

import random
import re

import pytest

from tests.support.repo import Repo

INTRO = "# Shop\n\nRun `make test` before you finish.\n\n"
BILLING_RULE, SYNC_REFERENCE = ".agents/rules/billing.md", ".agents/reference/sync-protocol.md"
POINTER = re.compile(r"- .*: read `.*` (before you change|when your task)")


def billing(extra="", heading="## Billing"):
    facts = "".join(f"Invoice kind {number} is rounded to whole cents in its own way.\n" for number in range(40))
    return f"{heading}\n\nThe code is in `src/billing/`.\n{facts}{extra}\n"


def sync():
    facts = "".join(f"The frame `sync_frame_{number}` carries a counter and a checksum.\n" for number in range(40))
    return f"## Sync protocol\n\n{facts}\n"


def add_source(repo):
    for folder in ("billing", "web", "mail", "core"):
        for name in "abc":
            repo.write(f"src/{folder}/{folder}_{name}.py")
    repo.write("docs/money.md", "Cents.\n")


@pytest.fixture
def shop(repo):
    add_source(repo)
    return repo


def read(repo, path):
    return (repo.root / path).read_bytes().decode()


def test_sections_move_word_for_word_and_are_then_delivered(shop):
    shop.write("AGENTS.md", INTRO + billing() + sync() + "## Git\n\nWrite short subjects.\n")
    report = shop.json("split", "--write")
    assert [(move["to"], move["paths"]) for move in report["moves"]] == [
        (BILLING_RULE, ["src/billing/**"]),
        (SYNC_REFERENCE, []),
    ]
    assert read(shop, "AGENTS.md") == (
        f"{INTRO}- Billing: read `{BILLING_RULE}` before you change `src/billing/`.\n\n"
        f"- Sync protocol: read `{SYNC_REFERENCE}` when your task is about this.\n\n## Git\n\nWrite short subjects.\n"
    )
    assert read(shop, BILLING_RULE).endswith("---\n" + billing()[:-1])
    assert shop.matches("src/billing/billing_a.py") == [BILLING_RULE]
    assert "sync_frame_7" in shop.run("preview", "src/core/core_a.py", "--text", "send(sync_frame_7)").stdout
    shop.run("check", "--strict")


def test_the_commit_that_added_every_file_does_not_decide_the_saving(shop):
    shop.write("AGENTS.md", INTRO + billing())
    shop.commit()
    report = shop.json("split")
    assert report["worthwhile"] and report["commits"] == 0


def test_without_write_nothing_is_touched_and_the_figures_are_replay_s(shop):
    shop.write("AGENTS.md", INTRO + billing() + sync())
    shop.commit()
    for name in ("billing/billing_a", "web/web_a"):
        shop.write(f"src/{name}.py", "new\n")
        shop.commit()
    before = shop.snapshot(), shop.snapshot(shop.home)
    report = shop.json("split")
    assert "`rulecue split --write` moves them" in shop.run("split").stdout
    assert (shop.snapshot(), shop.snapshot(shop.home)) == before
    assert report["before"]["chars"] == len(read(shop, "AGENTS.md"))

    shop.run("split", "--write")
    [replayed] = shop.json("replay", "--host", report["host"])["hosts"]
    assert report["after"]["root_chars"] == replayed["root_chars"]
    assert report["after"]["rule_chars"] == round(replayed["chars"]["total"] / 3) > 0


def test_what_the_host_loads_by_itself_later_is_counted(shop):
    shop.write("CLAUDE.md", INTRO + billing())
    shop.commit()
    for number in range(9):
        shop.write("src/billing/billing_a.py", f"{number}\n")
        shop.commit()
    report = shop.json("split")
    assert report["after"]["rule_chars"] >= len(billing().strip())
    assert not report["worthwhile"]


def test_under_a_fifth_saved_nothing_is_written(shop):
    shop.write("AGENTS.md", INTRO + "Be kind to the next reader.\n" * 500 + billing())
    before = shop.snapshot()
    assert "don't bother" in shop.run("split", "--write").stdout
    assert shop.snapshot() == before


STAYING = {
    "safety heading": billing(heading="## Billing security"),
    "safety rule": billing("Never commit the gateway's secrets.\n"),
    "general": billing(heading="## Common commands"),
    "rules": billing(heading="## Critical rules"),
    "markers": f"<!-- TOOL:START -->\n{billing()}<!-- TOOL:END -->\n",
    "tag": f"<tool-guidelines>\n{billing()}</tool-guidelines>\n",
    "marker inside": billing("<!-- BEGIN table -->\nrow\n<!-- END table -->\nMore.\n"),
    "fence": f"## Example\n\n````\n{billing()}````\n",
    "check": billing("Use the logger.\n<!-- rulecue: forbid: print -->\n"),
    "first": billing(heading="## Billing\n<!-- rulecue: first -->"),
    "import": billing("\n@CLAUDE.md\n"),
}


@pytest.mark.parametrize("section", STAYING.values(), ids=STAYING)
def test_what_every_task_needs_or_a_tool_wrote_stays(shop, section):
    shop.write("CLAUDE.md", "Be brief.\n")
    shop.write("AGENTS.md", INTRO + sync() + section)
    assert [move["to"] for move in shop.json("split", "--write")["moves"]] == [SYNC_REFERENCE]
    assert read(shop, "AGENTS.md").endswith(section)


def test_a_section_with_a_safety_part_gives_its_patterns_to_its_other_parts(shop):
    naming = "### Naming\n\n" + "An invoice's handler is named after its kind.\n" * 60
    staying = "## Billing\n\nThe code is in `src/billing/`.\n\n### Security\n\nSign each request.\n\n"
    shop.write("AGENTS.md", INTRO + staying + naming)
    [move] = shop.json("split", "--write")["moves"]
    assert (move["title"], move["paths"]) == ("Naming", ["src/billing/**"])
    assert read(shop, "AGENTS.md").startswith(INTRO + staying)


def test_a_file_that_codex_cuts_is_split_in_a_project_without_git(tmp_path):
    repo = Repo(tmp_path / "shop", tmp_path / "home", git=False)
    add_source(repo)
    repo.run("init", "--user", "--host", "codex")
    repo.write("AGENTS.md", INTRO + billing("Each kind has a ledger account of its own.\n" * 1000) + "## Git\n\nLAST\n")
    report = repo.json("split", "--write")
    assert (report["host"], report["commits"], report["written"]) == ("codex", 0, True)
    assert report["before"]["root_chars"] <= 32 << 10
    assert repo.matches("src/billing/billing_a.py") == [BILLING_RULE]


def test_a_section_that_stayed_moves_once_it_is_given_paths(shop):
    tone = "## Tone\n\n" + "Address the customer by name, in a short sentence.\n" * 20 + "\n"
    shop.write("AGENTS.md", INTRO + tone + billing())
    shop.run("split", "--write")
    marked = read(shop, "AGENTS.md").replace("## Tone\n", "## Tone\n<!-- rulecue: paths: src/mail/** -->\n")
    shop.write("AGENTS.md", marked)
    shop.run("split", "--write")
    assert shop.matches("src/mail/mail_a.py") == [".agents/rules/tone.md"]
    assert len(POINTER.findall(read(shop, "AGENTS.md"))) == 2


def test_the_root_file_is_split_rather_than_a_longer_always_on_rule(shop):
    shop.write("AGENTS.md", INTRO + billing())
    shop.write(".claude/rules/always.md", "Be brief.\n" * 500)
    assert shop.json("split")["file"] == "AGENTS.md"


def test_a_paths_directive_gives_the_rule_its_patterns(shop):
    shop.write("AGENTS.md", INTRO + billing(heading="## Money\n<!-- rulecue: paths: src/mail/**, *.sql -->"))
    shop.run("split", "--write")
    assert shop.matches("db/a.sql") == shop.matches("src/mail/mail_a.py") == [".agents/rules/money.md"]
    assert "Invoice kind 39" in shop.run("preview", "db/a.sql").stdout


@pytest.mark.parametrize(
    ("sign", "rule"),
    [
        (".claude/settings.json", ".claude/rules/billing.md"),
        (".cursor/mcp.json", ".cursor/rules/billing.mdc"),
        (".github/copilot-instructions.md", ".github/instructions/billing.instructions.md"),
    ],
)
def test_rules_go_where_the_team_s_host_loads_them_unless_git_ignores_that(shop, sign, rule):
    shop.write(sign, "{}")
    shop.write("AGENTS.md", INTRO + billing())
    shop.write(".gitignore", sign.partition("/")[0])
    assert shop.json("split")["moves"][0]["to"] == BILLING_RULE
    shop.write(".gitignore", "")
    shop.run("split", "--write")
    assert shop.matches("src/billing/billing_a.py") == [rule]


def test_a_name_that_is_taken_is_left_alone(shop):
    shop.write(".agents/rules/Billing.md", "Mine.\n")
    shop.write("AGENTS.md", INTRO + billing() + billing())
    moves = shop.json("split", "--write")["moves"]
    assert [move["to"] for move in moves] == [".agents/rules/billing-2.md", ".agents/rules/billing-3.md"]
    assert read(shop, ".agents/rules/Billing.md") == "Mine.\n"


@pytest.mark.parametrize("named", [(), ("CLAUDE.md",)], ids=["found", "named"])
@pytest.mark.parametrize("kind", ["link", "absolute link", "import", "copy"])
def test_claude_md_goes_on_saying_what_agents_md_says(shop, kind, named):
    agents, claude = shop.write("AGENTS.md", INTRO + billing()), shop.root / "CLAUDE.md"
    if "link" in kind:
        claude.symlink_to("AGENTS.md" if kind == "link" else agents)
    else:
        claude.write_text("@AGENTS.md\n" if kind == "import" else agents.read_text())
    before = shop.snapshot()
    shop.run("split", *named)
    assert shop.snapshot() == before
    assert shop.json("split", "--write", *named)["written"]
    assert "Invoice" not in agents.read_text()
    assert claude.is_symlink() == ("link" in kind)
    assert claude.read_text() == ("@AGENTS.md\n" if kind == "import" else agents.read_text())


def test_links_imports_and_anchors_lead_where_they_did(shop):
    written = {
        "[a](docs/money.md#cents 'Title')": "[a](../../docs/money.md#cents 'Title')",
        "![b](<./docs/my pic.png>)": "![b](<../../docs/my pic.png>)",
        '<img src="docs/c.png">': '<img src="../../docs/c.png">',
        "See @docs/money.md, or ask @ann.lee.": "See @../../docs/money.md, or ask @ann.lee.",
        "[up](#shop) [own](#notes-1) [`x`](#sync-protocol)": (
            "[up](../../AGENTS.md#shop) [own](#notes) [`x`](../reference/sync-protocol.md#sync-protocol)"
        ),
        "[cents][money] and [money]": "[cents](../../docs/money.md) and [money](../../docs/money.md)",
        "`[d](e.md)` [f](https://example.com/g) [h](/docs/money.md)": None,
        "```\n[i](j.md)\n```": None,
    }
    top = "See [it](#billing).\n\n[money]: docs/money.md\n\n## Notes\n\nNone.\n\n"
    shop.write("AGENTS.md", INTRO + top + billing("### Notes\n" + "\n".join(written) + "\n") + sync())
    shop.write("docs/guide.md", "[a](../AGENTS.md#notes-1) [b](../AGENTS.md#notes)\r\n")
    shop.run("split", "--write")
    assert read(shop, BILLING_RULE).endswith("".join(f"{new or old}\n" for old, new in written.items()))
    assert f"[it]({BILLING_RULE}#billing)" in read(shop, "AGENTS.md")
    assert read(shop, "docs/guide.md") == f"[a](../{BILLING_RULE}#notes) [b](../AGENTS.md#notes)\r\n"


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (".rulecue.yaml", "# Ours\r\nhold: true # yes", "# Ours\r\nhold: true # yes\r\nsearch: [NEW]\r\n"),
        (".rulecue.yaml", "\ufeffsearch: [docs/]  # why\n", "\ufeffsearch: [NEW, docs/]  # why\n"),
        (".rulecue.yaml", "search: docs/ # why\n", "search: [NEW, docs/] # why\n"),
        (".rulecue.yaml", "search: []\n", "search: [NEW]\n"),
        (".rulecue.yaml", "search: # why\n  # this\n  - docs/\n", "search: # why\n  - NEW\n  # this\n  - docs/\n"),
        (
            ".trellis/config.yaml",
            "spec_injection:\n    hold: true\n\n# Theirs\nsearch: x\n",
            "spec_injection:\n    hold: true\n    search: [NEW]\n\n# Theirs\nsearch: x\n",
        ),
        (".trellis/config.yaml", "lines: 20\n", "lines: 20\nspec_injection:\n  search: [NEW]\n"),
    ],
)
def test_search_is_added_to_the_settings_as_they_are_written(shop, path, before, after):
    shop.write(path, before)
    shop.write("AGENTS.md", INTRO + sync())
    shop.run("split", "--write")
    assert read(shop, path) == after.replace("NEW", ".agents/reference/")


@pytest.mark.parametrize("obstacle", ["excluded", "braces", "unwritable"])
def test_a_failure_leaves_the_project_as_it_was(shop, obstacle):
    shop.write("AGENTS.md", INTRO + billing() + sync())
    if obstacle == "unwritable":
        shop.write(".rulecue.yaml", "hold: true\n").chmod(0o444)
    else:
        shop.write(".rulecue.yaml", "exclude: [.agents/rules/**]\n" if obstacle == "excluded" else "{hold: false}\n")
    before = shop.snapshot()
    assert "nothing was changed" in shop.run("split", "--write", status=1).stderr
    assert shop.snapshot() == before


@pytest.mark.parametrize("name", ["CLAUDE.local.md", "CLAUDE.md", "docs/money.md", "missing.md"])
def test_a_private_file_or_one_that_no_host_loads_is_refused(shop, name):
    shop.write(".gitignore", "CLAUDE.md\n")
    for private in ("CLAUDE.local.md", "CLAUDE.md"):
        shop.write(private, INTRO + billing())
    assert name in shop.run("split", name, "--write", status=1).stderr


def random_root_file(chance):
    titles = ["Billing", "Web", "Mail (`src/mail/`)", "Security", "Reference", "Git", "规范", "Notes"]
    extras = [
        "```\n## Fenced\n```",
        "<!-- A:START -->\n## Made\n<!-- A:END -->",
        "Never push.",
        "- item",
        "***",
        "a\fb",
    ]
    lines = chance.choice([[], ["# Shop"], ["---", "name: shop", "---"]])
    for _ in range(chance.randint(4, 14)):
        title = chance.choice(titles)
        lines += chance.choice([["#" * chance.randint(1, 4) + f" {title}"]] * 4 + [["", title, "---"]])
        folder = chance.choice(["billing", "web", "nowhere"])
        for _ in range(chance.choice([0, 2, 12, 40])):
            lines.append(f"Fact {len(lines)} is about `src/{folder}/` and `name_{len(lines)}`.")
        lines += chance.sample(extras, chance.choice([0, 0, 1])) + [""] * chance.randint(0, 2)
    lines += ["# Mail (`src/mail/`)", *(f"Closing fact {number} is about the queue." for number in range(200))]
    newline = chance.choice(["\n", "\r\n"])
    return chance.choice(["", "\ufeff"]) + "\n".join(lines).replace("\n", newline) + chance.choice(["", newline])


@pytest.mark.parametrize("seed", range(20))
def test_no_line_is_lost_or_repeated_and_a_second_run_changes_nothing(tmp_path, seed):
    repo = Repo(tmp_path / "shop", tmp_path / "home")
    add_source(repo)
    original = random_root_file(random.Random(seed))
    repo.write("AGENTS.md", original)
    report = repo.json("split", "--write")
    assert report["written"]

    # Putting each file's body in place of its pointer must give the original again.
    moved = iter(report["moves"])
    rebuilt = ""
    for line in re.findall(r".*\n|.+", read(repo, "AGENTS.md")):
        if POINTER.search(line):
            rebuilt += re.split(r"(?m)^---\r?\n", read(repo, next(moved)["to"]), maxsplit=2)[2]
        else:
            rebuilt += line
    assert rebuilt.removeprefix("\ufeff") == original.removeprefix("\ufeff")
    assert read(repo, "AGENTS.md").startswith("\ufeff") == original.startswith("\ufeff")
    assert next(moved, None) is None

    after = repo.snapshot()
    assert repo.json("split", "--write")["moves"] == []
    assert repo.snapshot() == after
