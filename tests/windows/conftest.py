"""rulecue.exe on a Windows Python, under Wine. Run with `python scripts/test.py tests/windows --wine -n0`."""

import subprocess
import sys
import tempfile
from pathlib import Path, PureWindowsPath

import pytest

from tests.real_hosts.conftest import CHECKOUT, isolation
from tests.support.agents import Agent
from tests.support.repo import Repo


def pytest_addoption(parser):
    parser.addoption("--wine", action="store_true", help="also run the Windows build under Wine")
    parser.addoption("--wine-folder", help="keep Wine and the Windows Python here, which spares the next run a minute")


@pytest.fixture(scope="session")
def wine(request):
    """The folder that setup.sh fills, with Wine's server running."""
    if not request.config.getoption("--wine"):
        pytest.skip("needs --wine")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(request.config.getoption("--wine-folder") or scratch).resolve()
        subprocess.run([sys.executable, "-m", "build", "--wheel", "--outdir", scratch, CHECKOUT], check=True)
        subprocess.run([Path(__file__).with_name("setup.sh"), folder, *Path(scratch).glob("*.whl")], check=True)
        program = folder / "rulecue"
        program.write_text(f'#!/bin/sh\nexec {" ".join(isolation())} "{folder}/wine" rulecue.exe "$@"\n')
        program.chmod(0o755)
        # Wine's own processes would otherwise start with each command, and keep its output open.
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run([folder / "wineserver", "--wait"], check=True, **quiet)
        subprocess.run([*isolation(), folder / "wineserver", "--persistent"], check=True, **quiet)
        try:
            subprocess.run([program, "--version"], check=True, **quiet)
            yield folder
        finally:
            subprocess.run([folder / "wineserver", "--kill"], check=False)


class WindowsRepo(Repo):
    """A checkout on drive C. There is no git for Windows here, so rulecue only finds its `.git` folder."""

    def __init__(self, wine, root, home):
        super().__init__(root, home)
        self.program = wine / "rulecue"
        self.drive = wine / "prefix/drive_c"
        self.state = home / "state/rulecue"
        self.env |= {"TRELLIS_SPEC_STATE_DIR": self.spell(home / "state")}

    def spell(self, path=""):
        """As Windows does."""
        return str(PureWindowsPath("C:/", (self.root / path).relative_to(self.drive)))

    def agent(self, host, **options):
        agent = Agent(self, host, **options)
        agent.extra = {"cwd": self.spell(agent.cwd)}
        return agent


@pytest.fixture
def repo(wine):
    with tempfile.TemporaryDirectory(dir=wine / "prefix/drive_c", prefix="Work ") as folder:
        repo = WindowsRepo(wine, Path(folder, "My Café"), Path(folder))
        yield repo
        assert repo.errors() == ""
