"""Installing beside Trellis."""

import json
import subprocess

import pytest

from tests.support.registrations import registered
from tests.support.repo import SYSTEM_PATH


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
