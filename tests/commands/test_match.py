"""`rulecue match`."""

import pytest

from tests.support.samples import LONG

pytestmark = pytest.mark.usefixtures("small_project")


def test_match_takes_paths_from_the_root_or_the_working_folder(repo):
    api = [{"path": ".trellis/spec/api.md", "description": "API rules"}]
    files = ["api/users.ts", "src/api/new.ts", str(repo.root / "src/api/x"), "db/pool.ts"]
    assert repo.json("match", *files, cwd=repo.root / "src") == [
        {"file": file, "matches": [] if "db" in file else api} for file in files
    ]
    assert "outside" in repo.run("match", "/elsewhere/a.ts").stderr
    repo.run("match", status=2)


def test_match_prints_each_body_once_for_the_files_of_a_diff(repo):
    repo.rule("db", "src/db/**", LONG)
    assert "src/db/pool.ts" in repo.run("match", "--diff").stdout
    repo.commit()
    assert repo.json("match", "--diff") == []
    repo.git("mv", "src/db/pool.ts", "pool.ts")
    repo.commit()
    repo.write("src/api/users.ts", "new")
    repo.write("src/api/new.ts")
    assert [each["file"] for each in repo.json("match", "--diff", "HEAD~..HEAD")] == ["pool.ts", "src/db/pool.ts"]
    text = repo.run("match", "--bodies", "--diff", "HEAD~").stdout
    assert text.count("RULE-api.") == 1 and LONG in text
    assert repo.json("match", "--bodies", "src/api/x")[0]["matches"][0]["body"] == "RULE-api."
    assert "nowhere" in repo.run("match", "--diff", "nowhere", status=1).stderr
    repo.run("match", "--diff=--output=planted", status=1)
    assert not (repo.root / "planted").exists()


def test_a_diff_leaves_out_what_only_the_other_branch_changed(repo):
    repo.commit()
    repo.git("switch", "-qc", "other")
    repo.write("theirs.ts")
    repo.commit()
    repo.git("switch", "-q", "main")
    repo.write("ours.ts")
    repo.commit()
    assert [each["file"] for each in repo.json("match", "--diff", "other")] == ["ours.ts"]
