"""`rulecue check`."""

import os
import pty
import subprocess

import pytest

from tests.support.samples import LONG

pytestmark = pytest.mark.usefixtures("small_project")


def findings(repo, status=0):
    return [
        (each["level"], each["code"], each["file"], each["line"], each["fix"])
        for each in repo.json("check", status=status)["findings"]
    ]


def test_check_is_quiet_about_a_sound_project(repo):
    body = "See `src/db/pool.ts`, `dist/out.js`, `src/db/local.json`, `src/api/<name>.ts` and `origin/main`.\n"
    repo.write(".cursor/rules/db.mdc", "---\nglobs: src/db/**\n---\nUse the pool.")
    repo.write("src/db/old.ts")
    repo.commit()
    repo.git("rm", "-q", "src/db/old.ts")
    repo.commit()
    body += "`src/db/old.ts` was removed.\n\n```\nsrc/api/sample.ts\n```"
    repo.write(".cursor/rules/db.mdc", f"---\nglobs: src/db/**,dist/**,!**/*.snap\ntags: [a]\n---\n{body}")
    repo.write(".gitignore", "dist\nlocal.json\n")
    repo.write("dist/out.js")
    assert findings(repo) == []
    repo.run("check", "--strict")


def test_check_reports_errors_with_their_lines(repo):
    repo.write(".trellis/spec/bad.md", "---\nname: x\npaths:\n  - src/**\n  - src/{a,b\n---\nText.")
    repo.config(hold="sometimes")
    assert [each[:4] for each in findings(repo, status=1)] == [
        ("error", "config", ".trellis/config.yaml", 2),
        ("error", "pattern", ".trellis/spec/bad.md", 5),
    ]


def test_check_warns_and_suggests(repo):
    frontmatter = "descripton: x\npaths:\n  - src/apis/**\n  - src/db\n  - '*.ts'"
    body = "Follow the example in src/db/pol.ts.\n\n## A\n<!-- rulecue: frist -->"
    repo.write(".trellis/spec/b.md", f"---\n{frontmatter}\n---\n{body}")
    repo.config(max_page=2)
    repo.rule("twin", "src/**", LONG[:900] + "\nUse tabs.", folder=".claude/rules")
    repo.rule("twin", "src/**", LONG[:900] + "\nUse spaces.", folder=".clinerules")
    found = findings(repo)
    *found, misspelt_path = found
    assert {each[0] for each in found} == {"warning"}
    assert misspelt_path == ("note", "missing-path", ".trellis/spec/b.md", 8, "the nearest is `src/db/pool.ts`")
    assert [(code, line, fix) for _, code, _, line, fix in found if code not in ("directive", "orphaned")] == [
        (
            "drift",
            5 + LONG[:900].count("\n"),
            "give both the same text below the frontmatter, and leave each its own frontmatter",
        ),
        ("unknown-key", 2, "did you mean `max_pages`?"),
        ("unknown-key", 2, "did you mean `description`?"),
        ("no-match", 4, "the nearest folder is `src/api/`, so write `src/api/**`"),
        ("no-match", 5, "it names a folder, so write `src/db/`"),
        ("no-match", 6, "for any depth, write `**/*.ts`"),
    ]
    assert found[-1][1:4] == ("directive", ".trellis/spec/b.md", 11)
    repo.run("check", "--strict", status=1)


def test_check_notes_specs_without_paths_and_long_rules(repo):
    repo.write(".trellis/spec/db.md", "# Database\n\nAll of it is in `src/db/pool.ts` and `src/api/`.")
    repo.rule("long", "src/**", LONG)
    (_, first, _, _, proposal), (_, second, *_) = findings(repo)
    assert (first, second) == ("no-paths", "long")
    assert "`search: [.trellis/spec/]`" in proposal and "`rulecue scope`" in proposal
    repo.run("check", "--strict")


def test_github_annotations_keep_a_file_name_as_text(repo):
    repo.rule("a,b\n::error::x", ["100%/**", "src/**"])
    lines = repo.run("check", "--github").stdout.splitlines()
    assert lines[0].startswith(
        "::warning file=.trellis/spec/a%2Cb%0A%3A%3Aerror%3A%3Ax.md,line=2,title=rulecue no-match::`100%25/**`"
    )
    assert len(lines) == 2


def test_a_terminal_gets_colour_and_names_stay_text_there(repo):
    repo.rule("[bold]\x1b]0;x", "none/**")
    assert "\x1b" not in repo.run("check").stdout
    reader, writer = pty.openpty()
    subprocess.run([repo.program, "check"], cwd=repo.root, env=repo.env | {"TERM": "xterm"}, stdout=writer, check=True)
    shown = os.read(reader, 10_000).decode()
    os.close(reader)
    os.close(writer)
    assert "\x1b[33mwarning" in shown and "[bold]\\x1b]0;x.md" in shown
