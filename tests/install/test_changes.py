"""A file is more than its contents: its links, its owner and its mode."""

import os
import resource

import pytest

from tests.support.registrations import SETTINGS, registered

CONTENT = '{\n  "theme": "dark"\n}\n'


def hosts_in(repo, host):
    return {call.host for handler in registered(repo, host) for call in handler.calls}


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize(("other", "content"), [("gemini", CONTENT), ("cursor", CONTENT), ("codex", "{}\n")])
def test_two_hosts_whose_settings_are_one_file_are_both_registered(repo, link, other, content):
    file, second = repo.write(SETTINGS["claude"], content), repo.root / SETTINGS[other]
    second.parent.mkdir()
    link(file, second)
    repo.run("init")
    assert hosts_in(repo, "claude") == hosts_in(repo, other) == {"claude", other}
    assert "Nothing to change" in repo.run("init").stdout
    repo.run("uninstall", "--host=claude")
    assert hosts_in(repo, other) == {other}
    repo.run("uninstall")
    assert file.samefile(second) and file.read_text() == content


def test_a_file_that_was_linked_to_after_init_stays_for_the_link(repo):
    repo.run("init", "--host=claude")
    (repo.root / ".gemini").mkdir()
    (repo.root / SETTINGS["gemini"]).symlink_to(repo.root / SETTINGS["claude"])
    repo.run("uninstall")
    assert (repo.root / SETTINGS["gemini"]).read_text() == "{}\n"


@pytest.mark.parametrize("path", [SETTINGS["claude"], ".trellis/config.yaml"])
def test_a_read_only_file_is_refused_and_nothing_is_touched(repo, path):
    file = repo.write(path, CONTENT if path.endswith(".json") else "a: 1\n")
    for command in ("init", "uninstall"):
        file.chmod(0o444)
        before = repo.snapshot()
        for options in ([], ["--dry-run"]):
            assert f"{path}: it is read-only" in repo.run(command, "--host=claude", *options, status=1).stderr
        assert repo.snapshot() == before
        file.chmod(0o644)
        repo.run(command, "--host=claude")


def test_a_read_only_file_that_needs_no_change_is_no_obstacle(repo):
    repo.run("init", "--host=claude")
    (repo.root / SETTINGS["claude"]).chmod(0o444)
    assert "created .pi/" in repo.run("init", "--host=claude", "--host=pi").stdout


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_file_keeps_its_owner_and_its_mode(repo):
    files = [repo.write(SETTINGS["claude"], CONTENT), repo.write(".trellis/config.yaml", "a: 1\n")]
    for file in files:
        os.chown(file, 1234, 5678)
        file.chmod(0o640)
    for command in ("init", "uninstall"):
        assert repo.run(command).stdout.count("updated") == len(files)
        assert {(each.st_uid, each.st_gid, each.st_mode & 0o777) for each in map(os.stat, files)} == {
            (1234, 5678, 0o640)
        }


@pytest.mark.parametrize("hard_linked", [False, True])
def test_a_full_disk_leaves_every_file_as_it_was(repo, hard_linked):
    file = repo.write(SETTINGS["claude"], CONTENT)
    if hard_linked:
        os.link(file, repo.root / "twin.json")
    before = repo.snapshot()

    def limit_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1500, 1500))

    failed = repo.run("init", "--host=gemini", "--host=claude", status=1, preexec_fn=limit_size)
    assert "nothing was changed" in failed.stderr
    assert repo.snapshot() == before
