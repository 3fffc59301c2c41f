"""`rulecue coverage`."""

import pytest

from tests.support.samples import LONG

pytestmark = pytest.mark.usefixtures("small_project")


def test_coverage_sorts_files_into_four_states(repo):
    repo.rule("long", "src/db/**", LONG)
    repo.write(".gitignore", ".*\n")
    states = {file["path"]: file["state"] for file in repo.json("coverage")["files"]}
    assert states == {"README.md": "none", "src/api/users.ts": "governed", "src/db/pool.ts": "overloaded"}
    repo.rule("all", "**")
    assert repo.json("coverage")["totals"] == {"files": 3, "governed": 1, "overloaded": 1, "catch_all": 1, "none": 0}
