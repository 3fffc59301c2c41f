"""The launcher for pull mode."""

import json
import subprocess
import sys

from tests.support.repo import SYSTEM_PATH


def test_the_launcher_of_a_sub_project_gives_paths_from_there(repo):
    repo.use_trellis()
    repo.run("init", "--host=claude")
    repo.rule("api", "src/**", folder="pkg/.trellis/spec")
    launcher = repo.write(
        "pkg/.trellis/scripts/get_context.py", (repo.root / ".trellis/scripts/get_context.py").read_text()
    )
    output = subprocess.check_output([sys.executable, launcher, "-m", "spec", "--file", "src/a.ts"], env=repo.env)
    assert output == b".trellis/spec/api.md\n"


def test_the_launcher_works_under_a_python_without_rulecue(repo):
    repo.rule("api", "src/**", description="API rules")
    repo.rule("plain", "src/a.ts")
    repo.run("init", "--host=claude")

    def launch(*arguments, path=repo.env["PATH"]):
        command = [sys.executable, "-S", repo.root / ".trellis/scripts/get_context.py", *arguments]
        return subprocess.run(
            command, cwd=repo.home, env=repo.env | {"PATH": path}, capture_output=True, text=True, check=False
        )

    listed = [
        {"path": ".trellis/spec/plain.md", "description": None},
        {"path": ".trellis/spec/api.md", "description": "API rules"},
    ]
    assert (
        launch("--mode", "spec", "--file", "src/a.ts").stdout
        == ".trellis/spec/plain.md\n.trellis/spec/api.md — API rules\n"
    )
    for file in ("src/a.ts", str(repo.root / "src/a.ts")):
        assert json.loads(launch("-m", "spec", "--file", file, "-j").stdout) == {"file": file, "matches": listed}
    assert launch("-m", "spec", "--file", "none.md").returncode == 0
    assert launch("-m", "spec").returncode == 2
    assert "not on PATH" in launch("-m", "spec", "--file", "x", path=SYSTEM_PATH).stderr
