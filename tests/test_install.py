import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulecue import hosts
from rulecue.install import settings
from rulecue.install.json_text import JsonText
from tests.support.agents import HOSTS, Agent
from tests.support.repo import SYSTEM_PATH

EVERY_HOST = [f"--host={host}" for host in HOSTS]
THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint é"}]}
SETTINGS = {"permissions": {"allow": ["Bash(ls)"]}, "hooks": {"PreToolUse": [THEIRS], "Stop": [THEIRS]}, "z": 1.50}
LAYOUTS = {
    "two spaces": json.dumps(SETTINGS, indent=2) + "\n",
    "tabs, crlf, bom": "\ufeff" + json.dumps(SETTINGS, indent="\t", ensure_ascii=False).replace("\n", "\r\n"),
    "one line": json.dumps(SETTINGS, separators=(",", ":")),
    "empty": "{}\n",
    "empty hooks": '{\n  "hooks": {}\n}\n',
    "empty event": '{\n  "hooks": {\n    "PreToolUse": []\n  }\n}\n',
    "no hooks": '{\n    "model": "x"\n}\n',
}


def registered(repo, host):
    path = hosts.get(host).registration(str(repo.root)).path
    with open(path, encoding="utf-8-sig") as file:
        return list(settings.handlers(JsonText(file.read(), comments=True)))


@pytest.mark.parametrize("scope", [[], ["--user"]])
def test_init_is_unchanged_by_a_second_run_and_uninstall_undoes_it(repo, scope):
    folder, other = (repo.home, repo.root) if scope else (repo.root, repo.home)
    assert "+" in repo.run("init", "--dry-run", *scope, *EVERY_HOST).stdout
    assert repo.snapshot(folder) == {}
    output = repo.run("init", *scope, *EVERY_HOST).stdout
    first = repo.snapshot(folder)
    assert "approve twice" in output and "Untested" in output
    assert sum(content is not None for content in first.values()) == len(HOSTS) + (0 if scope else 2)
    assert not any(
        str(path).encode() in (content or b"") for content in first.values() for path in (repo.root, sys.prefix)
    )
    assert "Nothing to change" in repo.run("init", *scope, *EVERY_HOST).stdout
    assert repo.snapshot(folder) == first
    repo.run("uninstall", *scope)
    assert repo.snapshot(folder) == repo.snapshot(other) == {}


@pytest.mark.parametrize("content", LAYOUTS.values(), ids=LAYOUTS)
def test_everything_else_in_a_settings_file_is_kept_to_the_byte(repo, content):
    file = repo.write(".claude/settings.json", content)
    file.chmod(0o600)
    repo.run("init")
    before, after = json.loads(content.encode()), json.loads(file.read_bytes())
    for event, entries in before.pop("hooks", {}).items():
        assert after["hooks"][event][: len(entries)] == entries
    assert len(after.pop("hooks")["PostToolBatch"]) == 1
    assert after == before
    repo.run("uninstall")
    assert file.read_bytes() == content.encode()
    assert file.stat().st_mode & 0o777 == 0o600


def test_comments_in_gemini_settings_and_links_survive(repo, tmp_path):
    content = '{\n  // mine\n  "url": "http://x/*y*/" /* too */\n}\n'
    (tmp_path / "dotfile").write_text(content)
    (repo.root / ".gemini").mkdir()
    (repo.root / ".gemini/settings.json").symlink_to(tmp_path / "dotfile")
    repo.run("init")
    assert len(registered(repo, "gemini")) == 4
    repo.run("uninstall")
    assert (repo.root / ".gemini/settings.json").is_symlink()
    assert (tmp_path / "dotfile").read_text() == content


JSON = st.recursive(
    st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=6,
)


@given(st.dictionaries(st.text(max_size=3), JSON), JSON, st.sampled_from([None, 1, 4, "\t"]))
def test_adding_and_removing_a_member_restores_any_json(value, added, indent):
    text = json.dumps(value, indent=indent)
    document = JsonText(text, comments=True)
    document.append((), added, "added")
    assert json.loads(document.text) == value | {"added": added}
    document.remove(("added",))
    assert document.text == text


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (".codex/hooks.json", '{"hooks": {,}'),
        (".codex/hooks.json", "[]"),
        (".codex/hooks.json", '{"hooks": {"PreToolUse": {}}}'),
        (".codex/hooks.json", "{}".encode("utf-16")),
        (".pi/extensions/rulecue.js", "// someone else's"),
        (".trellis/config.yaml", "a: [unclosed\n"),
        (".trellis/config.yaml", "- a list\n"),
    ],
)
def test_a_file_that_cannot_be_parsed_is_refused_and_nothing_is_touched(repo, path, content):
    repo.write(path, content)
    before = repo.snapshot()
    assert path in repo.run("init", *EVERY_HOST, status=1).stderr
    assert repo.snapshot() == before


def test_hosts_are_found_by_their_signs(repo):
    assert "No coding agent was found" in repo.run("init").stdout
    repo.write("opencode.json", "{}")
    (repo.home / ".codex").mkdir()
    assert repo.run("init", cwd=repo.write("src/a.ts").parent).stdout.startswith(f"In {repo.root},")
    assert {path.name for path in repo.root.glob(".*")} == {".git", ".trellis", ".codex", ".opencode"}


def test_the_first_rule_that_init_shows_works(repo):
    output = repo.run("init", "--host=claude").stdout
    assert "will now be held" in output
    repo.write(".trellis/spec/api.md", "\n".join(line[4:] for line in output.split("\n") if line.startswith("    ")))
    assert "Validate every request" in Agent(repo).write("src/api/users.ts").context
    assert "1 rule will be delivered" in repo.run("init", "--host=claude").stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("content", ["# spec_injection:\r\n#   enabled: true\r\nname: é\r\n", "name: x"])
def test_the_section_is_added_to_a_configuration_as_it_is_saved(repo, content, encoding):
    repo.rule("api", "src/**")
    file = repo.write(".trellis/config.yaml", content.encode(encoding))
    repo.run("init", "--host=claude")
    assert file.read_text(encoding).startswith(content.replace("\r", ""))
    assert Agent(repo).write("src/a.ts").held
    repo.run("uninstall")
    assert file.read_bytes() == content.encode(encoding)


def test_a_section_that_the_user_wrote_or_changed_is_left_alone(repo):
    file = repo.config(enabled=True)
    before = file.read_text()
    assert "max_hold_chars: 28000" in repo.run("init", "--host=pi").stdout
    assert file.read_text() == before
    file.unlink()
    repo.run("init", "--host=pi")
    file.write_text(changed := file.read_text() + "  max_spec_chars: 5000\n")
    assert "stays" in repo.run("uninstall").stdout
    assert file.read_text() == changed


def test_uninstalling_one_host_leaves_the_rest(repo):
    repo.run("init", "--host=pi", "--host=codex")
    repo.run("uninstall", "--host=pi")
    assert {path.name for path in repo.root.glob(".*")} == {".git", ".trellis", ".codex"}


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot", "cursor"])
def test_a_teammate_without_rulecue_is_never_blocked(repo, host):
    repo.run("init", f"--host={host}")
    for handler in registered(repo, host):
        done = subprocess.run(["sh", "-c", handler.command], env={"PATH": SYSTEM_PATH}, capture_output=True, check=True)
        assert done.stdout == (b"{}\n" if host == "cursor" else b"")


def test_codex_entries_never_change(repo):
    """Any change here voids every user's approval."""
    repo.run("init", "--host=codex")
    handler = {"type": "command", "command": "rulecue hook codex || true", "timeout": 10, "additionalContextLimit": 0}
    handler["commandWindows"] = 'cmd /c "rulecue hook codex || exit 0"'
    assert json.loads((repo.root / ".codex/hooks.json").read_text()) == {
        "hooks": {
            "PreToolUse": [{"matcher": "apply_patch|Bash", "hooks": [handler]}],
            "PostToolUse": [{"matcher": "Bash", "hooks": [handler]}],
            **{event: [{"hooks": [handler]}] for event in ("PreModelRequest", "PostCompact", "SessionStart")},
        }
    }


@pytest.mark.parametrize(
    "handler", [{"command": "sh inject-spec-context.py"}, {"command": "sh", "args": ["inject-spec-context.py"]}]
)
def test_beside_trellis_its_hook_is_guarded_reversibly_and_its_scripts_are_kept(repo, handler):
    entry = {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", **handler}, {"command": "other.py"}]}]}}
    repo.write(".codex/hooks.json", json.dumps(entry, indent=2))
    repo.write("inject-spec-context.py", "echo theirs\n")
    launcher = repo.write(".trellis/scripts/get_context.py", "print('theirs')\n")
    plugin = repo.write(".opencode/plugins/inject-spec-context.js", "export default async () => ({})")
    before = repo.snapshot()
    assert "voids the approval of Trellis's PreToolUse hook" in repo.run("init").stdout
    assert "Nothing to change" in repo.run("init").stdout
    assert launcher.read_text() == "print('theirs')\n"
    assert plugin.read_text().startswith("export default async () => ({})\n")

    theirs, other = (each.fields for each in registered(repo, "codex")[:2])
    command = [theirs["command"], *theirs["args"]] if "args" in handler else ["sh", "-c", theirs["command"]]
    for path, output in ((repo.env["PATH"], b""), (SYSTEM_PATH, b"theirs\n")):
        assert (
            subprocess.run(command, cwd=repo.root, env={"PATH": path}, capture_output=True, check=True).stdout == output
        )
    assert other == {"command": "other.py"}
    repo.run("uninstall")
    assert repo.snapshot() == before


def test_the_launcher_of_a_sub_project_gives_paths_from_there(repo):
    repo.run("init", "--host=claude")
    repo.rule("api", "src/**", folder="pkg/.trellis/spec")
    launcher = repo.write(
        "pkg/.trellis/scripts/get_context.py", (repo.root / ".trellis/scripts/get_context.py").read_text()
    )
    output = subprocess.check_output([sys.executable, launcher, "-m", "spec", "--file", "src/a.ts"], env=repo.env)
    assert output == b".trellis/spec/api.md\n"


def test_in_a_linked_worktree_init_says_where_codex_looks(repo, tmp_path):
    repo.commit()
    repo.git("worktree", "add", tmp_path / "linked")
    assert "main checkout" in repo.run("init", "--host=codex", cwd=tmp_path / "linked").stdout
    assert "main checkout" not in repo.run("init", "--host=codex").stdout


def test_the_launcher_works_under_a_python_without_rulecue(repo):
    repo.rule("api", "src/**", description="API rules")
    repo.rule("plain", "src/a.ts")
    repo.run("init", "--host=claude")

    def launch(*arguments, path=repo.env["PATH"]):
        command = [sys.executable, "-S", repo.root / ".trellis/scripts/get_context.py", *arguments]
        return subprocess.run(
            command, cwd=repo.home, env=repo.env | {"PATH": path}, capture_output=True, text=True, check=False
        )

    listed = [
        {"path": ".trellis/spec/plain.md", "description": None},
        {"path": ".trellis/spec/api.md", "description": "API rules"},
    ]
    assert (
        launch("--mode", "spec", "--file", "src/a.ts").stdout
        == ".trellis/spec/plain.md\n.trellis/spec/api.md — API rules\n"
    )
    for file in ("src/a.ts", str(repo.root / "src/a.ts")):
        assert json.loads(launch("-m", "spec", "--file", file, "-j").stdout) == {"file": file, "matches": listed}
    assert launch("-m", "spec", "--file", "none.md").returncode == 0
    assert launch("-m", "spec").returncode == 2
    assert "not on PATH" in launch("-m", "spec", "--file", "x", path=SYSTEM_PATH).stderr
