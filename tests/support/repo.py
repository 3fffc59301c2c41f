"""A git repository in a temporary folder, and rulecue run in it as a real process."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import fork_server

BIN = Path(sys.executable).parent
SYSTEM_PATH = f"/usr/bin:/bin:{Path(shutil.which('git')).parent}"
INIT_SETTINGS = {"hold": True, "max_hold_chars": "auto", "max_pages": 4}


class Repo:
    def __init__(self, root, home, *, git=True):
        self.root = root
        self.home = home
        self.program = BIN / "rulecue"
        self.env = {"HOME": str(home), "PATH": f"{BIN}:{SYSTEM_PATH}", "LANG": "C.UTF-8"}
        self.state = home / ".trellis/spec-inject/rulecue"
        root.mkdir(parents=True, exist_ok=True)
        if git:
            self.git("init", "-q", "-b", "main")

    def git(self, *arguments, cwd=None):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "protocol.file.allow=always"]
        command = ["git", *identity, *map(str, arguments)]
        return subprocess.run(command, cwd=cwd or self.root, env=self.env, check=True, capture_output=True).stdout

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Save")

    def write(self, path, content="old\n"):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def rule(self, name, paths, body=None, *, description=None, folder=".trellis/spec"):
        """Unless a body is given, the rule's text is RULE-<name>."""
        about = f"description: {description}\n" if description else ""
        patterns = json.dumps([paths] if isinstance(paths, str) else paths, ensure_ascii=False)
        return self.write(f"{folder}/{name}.md", f"---\n{about}paths: {patterns}\n---\n{body or f'RULE-{name}.'}\n")

    def use_trellis(self):
        (self.root / ".trellis/spec").mkdir(parents=True, exist_ok=True)

    def config(self, **values):
        lines = "".join(f"  {key}: {json.dumps(value)}\n" for key, value in values.items())
        return self.write(".trellis/config.yaml", f"spec_injection:\n{lines}")

    def run(self, *arguments, cwd=None, stdin=b"", env=None, status=0, **options):
        environment = self.env | (env or {})
        start = subprocess.run
        if self.program == BIN / "rulecue" and not options and fork_server.can_run(environment):
            start = fork_server.run
        done = start(
            [self.program, *map(str, arguments)],
            cwd=cwd or self.root,
            input=stdin,
            env=environment,
            capture_output=True,
            timeout=120,
            check=False,
            **options,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(arguments[0], "--json", *arguments[1:], **options).stdout)

    def matches(self, path, **options):
        return [match["path"] for match in self.json("match", path, **options)[0]["matches"]]

    def snapshot(self, folder=None):
        folder = folder or self.root
        paths = (path for path in folder.rglob("*") if ".git" not in path.relative_to(folder).parts)
        return {str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None for path in paths}

    def errors(self):
        log = self.state / "errors.log"
        return log.read_text() if log.exists() else ""

    def take_errors(self):
        """What the hook logged. A test that expects errors takes them, since any that are left fail it."""
        errors = self.errors()
        (self.state / "errors.log").unlink(missing_ok=True)
        return errors
