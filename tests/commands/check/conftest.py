import pytest

from rulecue.commands.check import problems
from rulecue.commands.shared.workspace import Workspace

SOURCE = ("src/db/pool.ts", "src/db/orders.ts", "src/db/sql/users.ts", "src/api/routes.ts", "src/api/index.ts")


@pytest.fixture
def check(repo, monkeypatch):
    """Gives the findings of a small project, or those of one code. It runs in this process, which is quicker."""
    for path in SOURCE:
        repo.write(path, f"// {path}\n")
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("HOME", str(repo.home))

    def find(code=None):
        return [each for each in problems.find(Workspace(store=False)) if code in (None, each.code)]

    return find
