"""Our entries in the hosts' settings files."""

import json

import pytest

from tests.support.registrations import registered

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
