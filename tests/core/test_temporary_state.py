"""State in a private temporary folder, where the home cannot be written."""

import json
import os
import stat

import pytest

from tests.support.faults import POINTER, linux_only, obey_permissions, run

pytestmark = linux_only


@pytest.fixture
def temporary(repo, tmp_path):
    (tmp_path / "tmp").mkdir()
    repo.env["TMPDIR"] = str(tmp_path / "tmp")
    repo.rule("api", "src/**")
    return tmp_path / f"tmp/rulecue-{os.getuid()}"


def test_a_home_that_can_be_written_needs_none(repo, codex, temporary):
    assert codex.write("src/a.ts").held
    assert not temporary.exists() and [path.name for path in repo.home.iterdir()] == [".trellis"]


@pytest.mark.parametrize("named", ["/proc/nobody", "/dev/null", "relative"])
def test_a_write_is_held_once_and_the_commands_find_it(repo, codex, temporary, named):
    repo.env["HOME"] = named
    before = repo.snapshot()
    assert codex.write("src/a.ts").held
    codex.boundary()
    assert not codex.write("src/a.ts").text
    assert stat.S_IMODE(temporary.stat().st_mode) == 0o700 and repo.snapshot() == before
    assert f"{temporary} is writable" in repo.run("doctor", status=1).stdout
    assert "api.md" in repo.run("log").stdout


@pytest.mark.parametrize("used_before", [False, True])
def test_a_command_outside_the_sandbox_finds_it_too(repo, codex, temporary, used_before):
    if used_before:
        repo.state.mkdir(parents=True)
    for path in [repo.home, *repo.home.rglob("*")]:
        path.chmod(0o500)
    assert run(codex, preexec_fn=obey_permissions).held
    for path in [repo.home, *repo.home.rglob("*")]:
        path.chmod(0o700)
    assert "api.md" in repo.run("log").stdout


@pytest.mark.parametrize("fault", ["link", "open", "another's"])
def test_a_folder_that_is_not_private_is_refused(repo, codex, temporary, fault):
    repo.env["HOME"] = "/dev/null"
    real = temporary.with_name("real") if fault == "link" else temporary
    real.mkdir()
    real.chmod(0o777 if fault == "open" else 0o700)
    if fault == "link":
        temporary.symlink_to(real)
    if fault == "another's":
        if os.getuid():
            pytest.skip("only root can give a folder away")
        os.chown(real, 12345, 12345)
    assert run(codex) == POINTER
    starting = json.dumps(codex.payload("reset", hook_event_name="SessionStart", source="startup")).encode()
    assert f"{temporary} is not a private folder of yours" in run(codex, starting).notice
    assert not list(real.iterdir())


def test_a_folder_that_the_user_has_set_is_never_replaced(repo, codex, temporary):
    repo.env["TRELLIS_SPEC_STATE_DIR"] = "/dev/null/state"
    assert run(codex) == POINTER and not temporary.exists()
