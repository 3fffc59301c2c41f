import pytest


@pytest.fixture
def small_project(repo):
    repo.rule("api", "src/api/**", description="API rules")
    for path in ("src/api/users.ts", "src/db/pool.ts", "README.md"):
        repo.write(path)
