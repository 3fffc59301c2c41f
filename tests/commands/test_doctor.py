"""`rulecue doctor`."""

import json

import pytest

from tests.support.agents import HOSTS
from tests.support.repo import SYSTEM_PATH

pytestmark = pytest.mark.usefixtures("small_project")


def doctor(repo, status=0, **options):
    checks = repo.json("doctor", status=status, **options)["checks"]
    return "\n".join(f"{check['level']} {check['subject']} {check['message']}" for check in checks)


def test_doctor_makes_a_round_trip_through_every_host_and_leaves_no_conversation(repo):
    assert "error hosts" in doctor(repo, status=1)
    repo.run("init", *(f"--host={host}" for host in HOSTS))
    report = doctor(repo)
    assert report.count("a round trip delivered a rule") == len(HOSTS)
    assert "note codex Codex is not installed" in report
    assert not (repo.state / "conversations").exists()


def test_doctor_finds_what_is_broken(repo, tmp_path):
    repo.run("init", "--host=claude", "--host=codex")
    assert "error command" in doctor(repo, status=1, env={"PATH": SYSTEM_PATH})
    assert "error state" in doctor(repo, status=1, env={"TRELLIS_SPEC_STATE_DIR": str(repo.root / "README.md")})
    codex = repo.write("bin/codex", "#!/bin/sh\n")
    codex.chmod(0o755)
    assert "error codex .codex/hooks.json: the folder is not trusted" in doctor(
        repo, 1, env={"PATH": f"{codex.parent}:{repo.env['PATH']}"}
    )
    repo.config(max_total_chars=20_000)
    repo.run("hook", "claude", stdin=b"not json")
    report = doctor(repo)
    assert "warning claude `max_total_chars` is above the 10,000" in report and "JSONDecodeError" in report
    assert repo.take_errors()
    repo.write(
        ".claude/settings.local.json",
        json.dumps({"hooks": {"PostToolUse": [{"hooks": [{"command": "inject-spec-context.py"}]}]}}),
    )
    assert "still active" in doctor(repo, status=1)


def test_doctor_never_runs_a_command_that_init_did_not_write(repo, tmp_path):
    repo.run("init", "--host=claude")
    file = repo.root / ".claude/settings.json"
    file.write_text(file.read_text().replace("; exit 0", f"; touch {tmp_path}/ran; exit 0"))
    assert "was not run" in doctor(repo)
    assert not (tmp_path / "ran").exists()
