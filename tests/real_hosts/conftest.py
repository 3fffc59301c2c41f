import functools
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.real_hosts.hosts import BIN

CHECKOUT = Path(__file__).parents[2]


@functools.cache
def isolation():
    """The command that gives a process a network of its own, where the system allows one."""
    for command in (["unshare", "--net"], ["unshare", "--map-root-user", "--net"]):
        if (
            shutil.which("unshare")
            and subprocess.run([*command, "true"], capture_output=True, check=False).returncode == 0
        ):
            return command
    return []


@pytest.fixture(scope="session")
def install(tmp_path_factory):
    """Installs rulecue outside the checkout, from a built wheel or from a git URL, and returns the program."""
    environment = dict(os.environ)

    def run(*command, **options):
        subprocess.run(command, check=True, env=environment, **options)

    @functools.cache
    def installed(source):
        folder = tmp_path_factory.mktemp(source)
        if source == "wheel":
            run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, CHECKOUT)
            requirement = next(folder.glob("*.whl"))
        else:
            # A copy, so that changes that are not committed yet are tested too.
            clone = folder / "clone"
            shutil.copytree(CHECKOUT, clone, ignore=shutil.ignore_patterns(".*", "tests", "__pycache__"))
            for arguments in (
                "init -q",
                "add .",
                "-c user.name=Test -c user.email=test@example.invalid commit -qm Copy",
            ):
                run("git", *arguments.split(), cwd=clone)
            requirement = f"git+{clone.as_uri()}"
        run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
        run(sys.executable, "-m", "pip", "--python", folder / "venv/bin/python", "install", "-q", requirement)
        return folder / "venv/bin/rulecue"

    return installed


class Lab:
    """A project, a home, and a PATH with the installed rulecue on it."""

    def __init__(self, repo, install):
        self.repo = repo
        self.folder = repo.root.parent
        self.bin = self.folder / "bin"
        self.bin.mkdir()
        (self.folder / "tmp").mkdir()
        (self.bin / "node").symlink_to(shutil.which("node"))
        # With a temporary folder of its own, Codex accepts a home that is under the system's.
        repo.env |= {"PATH": f"{self.bin}:/usr/bin:/bin", "TMPDIR": str(self.folder / "tmp"), "SHELL": "/bin/bash"}
        self._install = install

    def install_package(self, source="wheel"):
        self.repo.program = self._install(source)
        if not (self.bin / "rulecue").exists():
            (self.bin / "rulecue").symlink_to(self.repo.program)

    def init(self, *hosts, source="wheel", options=(), trellis=True):
        """Most tests write Trellis specs later, which need the settings that `init` gives a Trellis project."""
        self.install_package(source)
        if trellis:
            self.repo.use_trellis()
        self.repo.run("init", *options, *(f"--host={host.partition('-')[0]}" for host in hosts))

    def remove_rulecue(self):
        (self.bin / "rulecue").unlink()

    def play(self, host, steps, *, root=None, cwd=None, **more):
        """What the model saw at each labelled step: the request's `text`, and the project's `files`.

        `Host.__init__` says what else can be asked for.
        """
        root = root or self.repo.root
        job = {"host": host, "steps": steps, "root": str(root), "cwd": str(cwd or root), "env": self.repo.env}
        (self.folder / "job.json").write_text(json.dumps(job | more))
        command = [*isolation(), sys.executable, "-m", "tests.real_hosts.driver", self.folder / "job.json"]
        if isolation():
            command.append("--isolated")
        with (self.folder / "host.log").open("w") as log:
            process = subprocess.Popen(command, cwd=CHECKOUT, env={}, stdout=log, stderr=log, start_new_session=True)
            try:
                process.wait(200)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        self.output = (self.folder / "host.log").read_text()
        assert process.returncode == 0, self.output[-3000:]
        result = json.loads((self.folder / "result.json").read_text())
        assert result["unplayed"] == [], self.output[-3000:]
        assert self.repo.errors() == ""
        self.screens = result["screens"]
        return result["seen"]


@pytest.fixture
def lab(repo, install):
    assert BIN.is_dir(), "the hosts are not installed: run `npm install --prefix tests/real_hosts`"
    return Lab(repo, install)
