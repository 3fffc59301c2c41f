"""Installing beside Trellis."""

import json
import shutil
import subprocess
import sys

import pytest

from rulecue.install import trellis
from tests.support.registrations import SETTINGS, SHELLS, registered, run_line, write_hook
from tests.support.repo import SYSTEM_PATH

SCRIPT = "sh inject-spec-context.py"
FIRST_GUARD = "command -v rulecue >/dev/null 2>&1 && exit 0; "
FIRST_WRAPPER = ["-c", FIRST_GUARD + 'exec "$@"', "sh"]


@pytest.fixture
def repo(repo):
    repo.write("inject-spec-context.py", "echo theirs $(cat)\n")
    return repo


def outputs(repo, line, shell="sh"):
    """With rulecue, and without it."""
    results = [run_line(shell, line, repo, path=path, stdin="payload") for path in (repo.env["PATH"], SYSTEM_PATH)]
    assert all((status, errors) == (0, "") for status, _, errors in results), results
    return [output for _, output, _ in results]


@pytest.mark.parametrize("handler", [{"command": SCRIPT}, {"command": "sh", "args": ["inject-spec-context.py"]}])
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


@pytest.mark.parametrize("shell", SHELLS)
def test_the_first_release_s_guard_becomes_one_for_every_shell(repo, shell):
    write_hook(repo, SETTINGS["claude"], {"command": FIRST_GUARD + SCRIPT})
    assert "is up to date" in repo.run("init", "--host=claude").stdout
    line = registered(repo, "claude")[0].command
    assert "||" not in line and "&&" not in line, "Windows PowerShell 5.1 has neither"
    assert outputs(repo, line, shell) == ["", "theirs payload"]
    repo.run("uninstall")
    assert registered(repo, "claude")[0].fields == {"command": SCRIPT}


@pytest.mark.parametrize("windows", [{}, {"commandWindows": f"{SCRIPT} --windows"}])
def test_in_codex_an_approved_guard_stays(repo, windows):
    write_hook(repo, SETTINGS["codex"], {"command": FIRST_GUARD + SCRIPT, **windows})
    assert "voids" not in repo.run("init", "--host=codex").stdout
    assert "Nothing to change" in repo.run("init", "--host=codex").stdout
    handler = registered(repo, "codex")[0]
    assert handler.command == FIRST_GUARD + SCRIPT
    repo.run("uninstall")
    assert registered(repo, "codex")[0].fields == {"command": SCRIPT, **windows}


@pytest.mark.parametrize("wrapped", [False, True])
def test_a_script_that_python_starts_without_a_shell_is_guarded_without_one(repo, wrapped):
    repo.write("inject-spec-context.py", "print('theirs', input())\n")
    bare = {"command": sys.executable, "args": ["-X", "utf8", "inject-spec-context.py"]}
    earlier = {"command": "sh", "args": [*FIRST_WRAPPER, bare["command"], *bare["args"]]}
    write_hook(repo, SETTINGS["claude"], earlier if wrapped else bare)
    repo.run("init", "--host=claude")
    handler = registered(repo, "claude")[0]
    assert handler.command == ("sh" if wrapped else sys.executable)
    for path, output in ((repo.env["PATH"], b""), ("/nowhere", b"theirs payload\n")):
        command = [shutil.which(handler.command), *handler.arguments]
        assert subprocess.check_output(command, input=b"payload", cwd=repo.root, env={"PATH": path}) == output
    repo.run("uninstall")
    assert registered(repo, "claude")[0].fields == bare


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        (f"echo mine; {SCRIPT} || true", "mine"),
        (f"cd . && {SCRIPT}", ""),
        (f"if true; then {SCRIPT}; fi", ""),
    ],
)
def test_the_guard_skips_no_command_that_the_user_put_in_front(repo, line, kept):
    write_hook(repo, SETTINGS["claude"], {"command": line})
    repo.run("init", "--host=claude")
    assert outputs(repo, registered(repo, "claude")[0].command) == [kept, f"{kept}\ntheirs payload".strip()]
    repo.run("uninstall")
    assert registered(repo, "claude")[0].command == line


@pytest.mark.parametrize("line", [f"{SCRIPT}; ./notify.sh", f"./notify.sh && {SCRIPT}"])
def test_a_line_whose_other_command_the_guard_would_skip_is_not_guarded(repo, line):
    write_hook(repo, SETTINGS["claude"], {"command": line})
    assert "an entry of its own" in repo.run("init", "--host=claude").stdout
    assert registered(repo, "claude")[0].command == line
    assert "an entry of its own" in repo.run("doctor", status=1).stdout


def test_another_release_s_guard_on_a_plugin_is_replaced(repo):
    own = "export default async () => ({})\r\n"
    guarded = own + trellis._PLUGIN_GUARD.replace("default: idle", "default: server").replace("\n", "\r\n")
    plugin = repo.write(".opencode/plugins/inject-spec-context.js", guarded)
    assert "is up to date" in repo.run("init").stdout
    assert plugin.read_text().count("export function then") == 1
    repo.run("uninstall")
    assert plugin.read_bytes() == own.encode()
