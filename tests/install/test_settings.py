"""Our entries in the hosts' settings files."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulecue.hosts import setup
from rulecue.install import registering, settings
from rulecue.install.changes import Plan
from rulecue.install.json_text import JsonText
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
    assert len(registered(repo, "gemini")) == 5
    repo.run("uninstall")
    assert (repo.root / ".gemini/settings.json").is_symlink()
    assert (tmp_path / "dotfile").read_text() == content


THEIR_HANDLERS = st.sampled_from([{"type": "command", "command": "lint é"}, {"type": "prompt"}, {"command": None}, 7])
OUR_HANDLERS = st.sampled_from([{"command": "rulecue hook gemini || true"}, {"command": "/x/rulecue hook gemini"}])
MATCHERS = st.sampled_from([{}, {"matcher": None}, {"matcher": "("}, {"matcher": "^(write_file|replace)$"}])


def settings_with(handlers):
    groups = st.builds(lambda matcher, hooks: {**matcher, "hooks": hooks}, MATCHERS, st.lists(handlers, max_size=3))
    events = st.dictionaries(st.sampled_from(["BeforeTool", "BeforeModel", "Other"]), st.lists(groups, max_size=3))
    values = st.fixed_dictionaries({}, optional={"a": st.just([1.5, "//"]), "hooks": events, "z": st.just({})})
    layouts = st.sampled_from([{}, {"indent": 2}, {"indent": "\t"}, {"separators": (",", ":")}])
    return st.builds(lambda value, layout: json.dumps(value, **layout), values, layouts)


def init_twice_and_uninstall(repo, content):
    file, hooks, plan = (
        repo.write(".gemini/settings.json", content),
        setup.get("gemini").registration(str(repo.root)),
        Plan(),
    )
    registering.register(plan, hooks)
    once = plan.read(str(file))
    assert not registering.register(plan, hooks).is_update and plan.read(str(file)) == once
    assert registering.unregister(plan, hooks, {"gemini"}) == {}
    return plan.read_text(str(file))


@given(settings_with(THEIR_HANDLERS))
def test_uninstall_restores_any_settings_to_the_byte(repo, content):
    assert init_twice_and_uninstall(repo, content) == content


@given(settings_with(THEIR_HANDLERS | OUR_HANDLERS), st.integers(0, 40))
def test_among_our_handlers_every_other_one_and_every_comment_is_kept(repo, content, line):
    def others(text):
        found = settings.handlers(JsonText(text, comments=True))
        return [(each.event, each.matcher, each.fields) for each in found if "rulecue" not in each.command]

    content = content.replace("\n", "\0", line).replace("\n", " // mine\n", 1).replace("\0", "\n")
    left = init_twice_and_uninstall(repo, content) or "{}"
    assert "rulecue" not in left and others(left) == others(content)
    assert left.count("// mine") == content.count("// mine")


@pytest.mark.parametrize("content", ["", "\n", "\ufeff\r\n"])
def test_a_blank_file_is_left_blank(repo, content):
    assert init_twice_and_uninstall(repo, content) == content
