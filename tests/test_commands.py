"""The commands for authors and for agents without hooks."""

import asyncio
import json
import os
import pty
import subprocess

import pytest
from mcp import Client, StdioServerParameters

from tests.support.agents import HOSTS, Agent
from tests.support.repo import INIT_SETTINGS, SYSTEM_PATH

LONG = "## Forbidden\n\n" + "".join(f"- Point {number} of the long rule.\n" for number in range(600))


@pytest.fixture
def repo(repo):
    repo.rule("api", "src/api/**", description="API rules")
    for path in ("src/api/users.ts", "src/db/pool.ts", "README.md"):
        repo.write(path)
    return repo


def findings(repo, status=0):
    return [
        (each["level"], each["code"], each["file"], each["line"], each["fix"])
        for each in repo.json("check", status=status)["findings"]
    ]


def test_match_takes_paths_from_the_root_or_the_working_folder(repo):
    api = [{"path": ".trellis/spec/api.md", "description": "API rules"}]
    files = ["api/users.ts", "src/api/new.ts", str(repo.root / "src/api/x"), "db/pool.ts"]
    assert repo.json("match", *files, cwd=repo.root / "src") == [
        {"file": file, "matches": [] if "db" in file else api} for file in files
    ]
    assert "outside" in repo.run("match", "/elsewhere/a.ts").stderr
    repo.run("match", status=2)


def test_match_prints_each_body_once_for_the_files_of_a_diff(repo):
    repo.rule("db", "src/db/**", LONG)
    assert "src/db/pool.ts" in repo.run("match", "--diff").stdout
    repo.commit()
    assert repo.json("match", "--diff") == []
    repo.git("mv", "src/db/pool.ts", "pool.ts")
    repo.commit()
    repo.write("src/api/users.ts", "new")
    repo.write("src/api/new.ts")
    assert [each["file"] for each in repo.json("match", "--diff", "HEAD~..HEAD")] == ["pool.ts", "src/db/pool.ts"]
    text = repo.run("match", "--bodies", "--diff", "HEAD~").stdout
    assert text.count("RULE-api.") == 1 and LONG in text
    assert repo.json("match", "--bodies", "src/api/x")[0]["matches"][0]["body"] == "RULE-api."
    assert "nowhere" in repo.run("match", "--diff", "nowhere", status=1).stderr
    repo.run("match", "--diff=--output=planted", status=1)
    assert not (repo.root / "planted").exists()


def test_a_diff_leaves_out_what_only_the_other_branch_changed(repo):
    repo.commit()
    repo.git("switch", "-qc", "other")
    repo.write("theirs.ts")
    repo.commit()
    repo.git("switch", "-q", "main")
    repo.write("ours.ts")
    repo.commit()
    assert [each["file"] for each in repo.json("match", "--diff", "other")] == ["ours.ts"]


def test_the_sdk_s_client_gets_rules_over_mcp(repo):
    async def ask():
        async with Client(
            StdioServerParameters(command=str(repo.program), args=["mcp"], cwd=repo.root, env=repo.env)
        ) as client:
            (tool,) = (await client.list_tools()).tools
            first = await client.call_tool(
                tool.name, {"paths": ["src/api/new.ts", "src/api/users.ts", "src/db/pool.ts"]}
            )
            repo.rule("db", "src/db/**")
            second = await client.call_tool(tool.name, {"paths": ["src/db/pool.ts"]})
            return [result.content[0].text for result in (first, second)]

    first, second = asyncio.run(ask())
    assert first.count("RULE-") == first.count("RULE-api.") == 1
    assert second.count("RULE-") == second.count("RULE-db.") == 1


def test_without_the_extra_mcp_says_how_to_install_it(repo, tmp_path):
    (tmp_path / "mcp.py").write_text("raise ImportError")
    assert "rulecue[mcp]" in repo.run("mcp", env={"PYTHONPATH": str(tmp_path)}, status=1).stderr


def test_check_is_quiet_about_a_sound_project(repo):
    body = "See `src/db/pool.ts`, `dist/out.js`, `src/db/local.json`, `src/api/<name>.ts` and `origin/main`.\n"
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
    assert {each[0] for each in found} == {"warning"}
    assert [(code, line, fix) for _, code, _, line, fix in found if code != "directive"] == [
        ("drift", 5 + LONG[:900].count("\n"), "make them agree, or link one to the other"),
        ("unknown-key", 2, "did you mean `max_pages`?"),
        ("unknown-key", 2, "did you mean `description`?"),
        ("no-match", 4, "the nearest folder is `src/api/`"),
        ("no-match", 5, "it names a folder, so write `src/db/`"),
        ("no-match", 6, "for any depth, write `**/*.ts`"),
        ("missing-path", 8, "the nearest is `src/db/pool.ts`"),
    ]
    assert found[-1][1:4] == ("directive", ".trellis/spec/b.md", 11)
    repo.run("check", "--strict", status=1)


def test_check_notes_specs_without_paths_and_long_rules(repo):
    repo.write(".trellis/spec/db.md", "# Database\n\nAll of it is in `src/db/pool.ts` and `src/api/`.")
    repo.rule("long", "src/**", LONG)
    (_, first, _, _, proposal), (_, second, *_) = findings(repo)
    assert (first, second) == ("no-paths", "long")
    assert "paths: [src/db/pool.ts, src/api/**]" in proposal
    repo.run("check", "--strict")


def test_github_annotations_keep_a_file_name_as_text(repo):
    repo.rule("a,b\n::error::x", "100%/**")
    lines = repo.run("check", "--github").stdout.splitlines()
    assert lines[0].startswith(
        "::warning file=.trellis/spec/a%2Cb%0A%3A%3Aerror%3A%3Ax.md,line=2,title=rulecue no-match::`100%25/**`"
    )
    assert len(lines) == 2


def test_explain_gives_ranks_exclusions_and_near_misses(repo):
    repo.rule("exact", "src/api/users.ts")
    repo.rule("excluded", ["src/**", "!**/users.ts"])
    near = {
        "case": "Src/api/**",
        "deep": "src/*.ts",
        "folder": "src/api",
        "root": "*.ts",
        "type": "src/api/*.js",
        "typo": "src/apis/**",
    }
    for name, pattern in (near | {"far": "docs/**"}).items():
        repo.rule(name, pattern)
    repo.write(".cursor/rules/on.mdc", "---\nglobs: src/**\nalwaysApply: true\n---\nText.")
    report = repo.json("explain", "src/api/users.ts")
    assert [(rule["rank"], rule["pattern"]) for rule in report["rules"]] == [(1, "src/api/users.ts"), (2, "src/api/**")]
    assert [miss["exclusion"] for miss in report["excluded"]] == ["!**/users.ts"]
    reasons = [
        "letter case",
        "`src/**/*.ts`",
        "`src/api/`",
        "`**/*.ts`",
        "file type",
        "has `apis`",
        "`alwaysApply: true`",
    ]
    for miss, reason in zip(report["near_misses"], reasons, strict=True):
        assert reason in miss["reason"]
    assert "taken back by !**/users.ts" in repo.run("explain", "src/api/users.ts").stdout


@pytest.mark.parametrize("host", [None, "claude", "codex", "pi"])
def test_preview_is_exactly_what_the_hook_sends_and_leaves_no_trace(repo, host):
    repo.config(**INIT_SETTINGS)
    repo.rule("long", "src/**", LONG)
    pages = repo.json("preview", "src/api/users.ts", *[f"--host={host}"] * bool(host))["pages"]
    assert repo.snapshot(repo.home) == {}
    agent = Agent(repo, host or "claude")
    answers = [(agent.write if host else agent.read)("src/api/users.ts") for _ in range(4)]
    sent = [(answer.denial, answer.context, len(answer.text)) for answer in answers if answer.text]
    assert [(page["denial"], page["context"], page["chars"]) for page in pages] == sent
    assert len(pages) > 1


def test_coverage_sorts_files_into_four_states(repo):
    repo.rule("long", "src/db/**", LONG)
    repo.write(".gitignore", ".*\n")
    states = {file["path"]: file["state"] for file in repo.json("coverage")["files"]}
    assert states == {"README.md": "none", "src/api/users.ts": "governed", "src/db/pool.ts": "overloaded"}
    repo.rule("all", "**")
    assert repo.json("coverage")["totals"] == {"files": 3, "governed": 1, "overloaded": 1, "catch_all": 1, "none": 0}


def test_log_is_the_timeline_of_the_latest_conversation_of_this_project(repo):
    assert "No agent" in repo.run("log").stdout
    repo.rule("unused", "docs/**", LONG)
    Agent(repo, session="earlier").write("src/api/users.ts")
    codex = Agent(repo, "codex", session="later")
    sent = codex.write("src/api/users.ts").text
    codex.compact()
    sent += Agent(repo, "codex", session="later", name="helper").read("src/api/users.ts").text
    report = repo.json("log")
    assert [(event["agent"], event["kind"]) for event in report["events"]] == [
        (None, "hold"),
        (None, "body"),
        (None, "reset"),
        ("helper", "body"),
    ]
    assert report["chars"] == len(sent) < len(LONG) < report["chars_if_all_loaded"]
    assert "src/api/users.ts was written before the model had .trellis/spec/api.md" in repo.run("log", "ear").stdout
    assert [each["id"] for each in repo.json("log", "--list")] == ["later", "earlier"]
    repo.run("log", "unknown", status=1)
    assert repo.json("log", "--list", cwd=repo.home) == []


def doctor(repo, status=0, **options):
    checks = repo.json("doctor", status=status, **options)["checks"]
    return "\n".join(f"{check['level']} {check['subject']} {check['message']}" for check in checks)


def test_doctor_makes_a_round_trip_through_every_host_and_leaves_no_conversation(repo):
    assert "error hosts" in doctor(repo, status=1)
    repo.run("init", *(f"--host={host}" for host in HOSTS))
    report = doctor(repo)
    assert report.count("a round trip delivered a rule") == len(HOSTS)
    assert "note codex Codex is not installed" in report
    assert not (repo.state / "conversations").exists()


def test_doctor_finds_what_is_broken(repo, tmp_path):
    repo.run("init", "--host=claude", "--host=codex")
    assert "error command" in doctor(repo, status=1, env={"PATH": SYSTEM_PATH})
    assert "error state" in doctor(repo, status=1, env={"TRELLIS_SPEC_STATE_DIR": str(repo.root / "README.md")})
    codex = repo.write("bin/codex", "#!/bin/sh\n")
    codex.chmod(0o755)
    assert "error codex .codex/hooks.json: the folder is not trusted" in doctor(
        repo, 1, env={"PATH": f"{codex.parent}:{repo.env['PATH']}"}
    )
    repo.config(max_total_chars=20_000)
    repo.run("hook", "claude", stdin=b"not json")
    report = doctor(repo)
    assert "warning claude `max_total_chars` is above the 10,000" in report and "JSONDecodeError" in report
    repo.write(
        ".claude/settings.local.json",
        json.dumps({"hooks": {"PostToolUse": [{"hooks": [{"command": "inject-spec-context.py"}]}]}}),
    )
    assert "still active" in doctor(repo, status=1)


def test_doctor_never_runs_a_command_that_init_did_not_write(repo, tmp_path):
    repo.run("init", "--host=claude")
    file = repo.root / ".claude/settings.json"
    file.write_text(file.read_text().replace("|| true", f"|| true; touch {tmp_path}/ran"))
    assert "was not run" in doctor(repo)
    assert not (tmp_path / "ran").exists()


def test_a_terminal_gets_colour_and_names_stay_text_there(repo):
    repo.rule("[bold]\x1b]0;x", "none/**")
    assert "\x1b" not in repo.run("check").stdout
    reader, writer = pty.openpty()
    subprocess.run([repo.program, "check"], cwd=repo.root, env=repo.env | {"TERM": "xterm"}, stdout=writer, check=True)
    shown = os.read(reader, 10_000).decode()
    os.close(reader)
    os.close(writer)
    assert "\x1b[33mwarning" in shown and "[bold]\\x1b]0;x.md" in shown
