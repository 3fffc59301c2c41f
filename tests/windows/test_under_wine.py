"""What a user of Windows does first: drive letters, backslashes, any letter case, CRLF and PowerShell."""

import json

import pytest

from tests.support.agents import patch


@pytest.fixture
def repo(repo):
    repo.write(".trellis/spec/api.md", "\ufeff---\r\npaths:\r\n  - src/api/**\r\n---\r\nRULE-api, 规则.\r\n")
    repo.write("db/AGENTS.md", "RULE-db.\r\n")
    for name in ("src/api/a.ts", "db/a.sql", "docs/a.md"):
        repo.write(name, "old\r\n")
    return repo


def test_init_check_and_uninstall(repo):
    before = repo.snapshot()
    hosts = ("claude", "codex", "opencode", "gemini", "copilot", "pi", "cursor")
    repo.run("init", *(f"--host={host}" for host in hosts))
    assert "rulecue hook claude" in (repo.root / ".claude/settings.json").read_text()
    installed = repo.snapshot()
    repo.run("init", *(f"--host={host}" for host in hosts))
    assert repo.snapshot() == installed

    repo.run("check")
    broken = repo.write(".trellis/spec/deep/broken.md", "---\npaths: [../outside]\n---\nText.\n")
    assert ".trellis/spec/deep/broken.md" in repo.run("check", status=1).stdout
    broken.unlink()
    broken.parent.rmdir()

    repo.run("uninstall")
    assert repo.snapshot() == before


def test_a_path_is_matched_however_it_is_spelt(repo):
    full = repo.spell("src/api/a.ts")
    spellings = [r"src\api\a.ts", r".\SRC\Api\new.ts", full, full.lower(), full.replace("\\", "/"), rf"\\?\{full}"]
    for spelling, found in zip(spellings, repo.json("match", *spellings), strict=True):
        assert [match["path"] for match in found["matches"]] == [".trellis/spec/api.md"], spelling
    assert repo.matches(r"..\db\a.sql", cwd=repo.root / "src") == ["db/AGENTS.md"]


@pytest.mark.parametrize(
    "command", [r"explain src\api\a.ts", r"preview src\api\a.ts", "list", "coverage", "log", "stats"]
)
def test_reports_name_rules_with_forward_slashes(command, repo):
    repo.agent("codex").write("src/api/a.ts")
    name, *arguments = command.split()
    assert ".trellis/spec/api.md" in json.dumps(repo.json(name, *arguments))
    assert repo.run(name, *arguments).stdout


def test_a_conversation_with_claude_code(repo):
    repo.run("init", "--host=claude")
    claude = repo.agent("claude")
    claude.boundary()
    write = {"file_path": repo.spell("src/api/a.ts"), "content": "new\r\n"}
    assert not claude.call("Write", write | {"file_path": repo.spell("docs/a.md")}).text

    answer = claude.call("Write", write)
    assert answer.held
    assert 'file="src/api/a.ts" spec=".trellis/spec/api.md"' in answer.text
    assert "RULE-api, 规则." in answer.text
    claude.boundary()
    # Hosts do not agree with themselves on the case of a drive letter.
    assert not claude.call("Write", write | {"file_path": write["file_path"].replace("C:", "c:")}).text

    claude.compact()
    assert "RULE-api" in claude.call("Read", {"file_path": write["file_path"].upper()}).context
    repo.rule("api", "src/api/**", "RULE-changed.")
    assert "RULE-changed" in claude.call("Write", write).text


def test_shell_commands_are_held(repo):
    repo.config(hold=True)
    full = repo.spell("src/api")
    in_git_bash = "/c" + full.removeprefix("C:").replace("\\", "/")
    calls = [
        ("claude", "PowerShell", r"cd src; 'x' | Set-Content .\api\a.ts"),
        ("claude", "PowerShell", rf"Get-ChildItem '{full}\*.ts' | Remove-Item"),
        ("claude", "PowerShell", r"Remove-Item -Recurse src\api"),
        ("claude", "Bash", f"cd '{in_git_bash}' && sed -i s/a/b/ *.ts"),
        ("claude", "Bash", rf"echo x > '{full}\a.ts' 2>/dev/null"),
        ("claude", "Bash", 'for f in src/*/a.ts; do touch "${f%/*}/$(basename "$f" .ts).js"; done'),
        ("claude", "Bash", 'cd /c && cd - && T=$(mktemp) && mv $T "$PWD/src/api/a.ts"'),
        ("claude", "Bash", f"rm '{in_git_bash}'/*.ts"),
        ("codex", "Bash", r"Copy-Item docs\a.md -Destination src\api"),
        ("codex", "apply_patch", patch(r"src\api\new.ts")),
        ("codex", "apply_patch", patch(rf"\\?\{full}\new.ts")),
    ]
    for number, (host, tool, command) in enumerate(calls):
        agent = repo.agent(host, session=f"number-{number}")
        answer = agent.send(agent.payload("before", tool, {"command": command}))
        assert answer.held, command
        assert 'file="src/api/' in answer.text, command


def test_a_check_judges_a_file_with_crlf(repo):
    repo.config(hold=True)
    repo.rule("api", "src/api/**", "Use the logger.\r\n<!-- rulecue: forbid: console\\.log\\(\\)$ -->\r\n")
    repo.write("src/api/a.ts", "one\r\ntwo\r\n")
    edit = {"file_path": repo.spell("src/api/a.ts"), "old_string": "one\ntwo", "new_string": "one\nconsole.log()"}
    assert '<spec-finding file="src/api/a.ts" line="2"' in repo.agent("claude").call("Edit", edit).text


def test_what_a_script_wrote_is_noticed(repo):
    claude, command = repo.agent("claude"), {"command": r"python tools\gen.py"}
    claude.send(claude.payload("before", "PowerShell", command, call="one"))
    repo.write("src/api/generated.ts")
    answer = claude.send(claude.payload("after", "PowerShell", command, call="one"))
    assert 'file="src/api/generated.ts"' in answer.context


def test_doctor_finds_nothing_wrong_after_init(repo):
    repo.run("init", "--host=claude")
    assert "rulecue.exe" in repo.run("doctor").stdout


def test_another_drive_brings_nothing(repo):
    claude = repo.agent("claude")
    for path in (r"Z:\src\api\a.ts", r"Q:\src\api\a.ts", "NUL"):
        assert not claude.call("Write", {"file_path": path, "content": "x"}).text
