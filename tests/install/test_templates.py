"""The plugins and the launcher, which `init` writes whole."""

import pytest

from rulecue.hosts import setup
from rulecue.install import templates
from tests.support.registrations import PLUGINS, RELEASED_FILES, write_released


@pytest.mark.parametrize("release", ["first", "current"])
@pytest.mark.parametrize("path", [*PLUGINS.values(), templates.LAUNCHER_PATH])
def test_a_file_that_the_user_changed_is_neither_replaced_nor_removed(repo, path, release):
    repo.use_trellis()
    repo.run("init", "--host=opencode", "--host=pi")
    written = RELEASED_FILES[path] if release == "first" else (repo.root / path).read_text()
    file = repo.write(path, changed := written + "mine()\n")
    repo.run("init")
    assert f"{path} has changes of your own" in repo.run("uninstall").stdout
    assert file.read_text() == changed


def test_a_plugin_that_git_and_a_formatter_rewrote_is_still_upgraded(repo):
    formatted = RELEASED_FILES[PLUGINS["pi"]].replace('"', "'").replace(";\n", "\r\n").replace("  ", "\t")
    file = repo.write(PLUGINS["pi"], formatted)
    repo.run("init", "--host=pi")
    assert file.read_bytes() == setup.plugin("pi").replace("\n", "\r\n").encode()


def test_a_plugin_of_any_later_release_is_known_by_its_stamp(repo, monkeypatch):
    current = setup.plugin("pi")
    monkeypatch.setattr(templates, "MARK", f"{templates.MARK} In another release.")
    file = repo.write(PLUGINS["pi"], setup.plugin("pi"))
    repo.run("init", "--host=pi")
    assert file.read_text() == current


def test_a_plugin_under_another_name_is_upgraded_and_removed_there(repo):
    moved = repo.write(".opencode/plugin/rules.js")
    write_released(repo, "opencode").rename(moved)
    repo.run("init", "--host=opencode")
    assert moved.read_text() == setup.plugin("opencode") and not (repo.root / PLUGINS["opencode"]).exists()
    repo.run("uninstall")
    assert not moved.exists()
