import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import fork_server
from tests.support.agents import Agent
from tests.support.repo import Repo

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--real-hosts", action="store_true", help="also drive the real hosts and Chromium")
    parser.addoption("--no-fork", action="store_true", help="start the program for every run, as --real-hosts does")


def pytest_unconfigure():
    fork_server.stop()


def pytest_collection_modifyitems(config, items):
    """With the flag nothing is skipped: a host that is missing fails its tests."""
    if not config.getoption("--real-hosts"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("real_host")])
        items[:] = [item for item in items if not item.get_closest_marker("real_host")]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the developer's own settings or state."""
    folder = tmp_path.resolve() / "home"
    folder.mkdir()
    for name in list(os.environ):
        if name.startswith(("TRELLIS_", "CLAUDE_", "CODEX_", "COPILOT_", "GIT_", "XDG_", "PI_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    return folder


@pytest.fixture(autouse=True)
def forking(request):
    """Let `Repo.run` fork, on Linux alone: Windows cannot, and macOS's own libraries may crash in a fork."""
    option = request.config.option
    must_start = option.real_hosts or option.no_fork or request.node.get_closest_marker("no_fork")
    fork_server.enabled = sys.platform == "linux" and not must_start


@pytest.fixture(autouse=True)
def no_unexpected_errors(tmp_path):
    """The hook swallows every error, so a crash would pass as silence. See `Repo.take_errors`."""
    yield
    for folder, _, names in os.walk(tmp_path):
        log = Path(folder, "errors.log")
        if log.name in names and log.is_file() and (errors := log.read_text(errors="replace")):
            pytest.fail(f"the hook logged an error in {log}:\n{errors}", pytrace=False)


@pytest.fixture
def repo(tmp_path, home):
    return Repo(tmp_path.resolve() / "repo", home)


@pytest.fixture
def codex(repo):
    return Agent(repo, "codex")
