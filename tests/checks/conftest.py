import pytest

from tests.checks.acting import informed
from tests.checks.samples import LOGGING, MIGRATIONS


@pytest.fixture
def project(repo):
    """A commit with one `forbid`, one `frozen`, and an old violation in svc/old.py."""
    repo.rule("svc", "svc/**", LOGGING)
    repo.rule("db", "db/schema.sql", MIGRATIONS)
    repo.write("db/schema.sql")
    repo.write("svc/a.py", "import log\n\nx = 1\n")
    repo.write("svc/old.py", "print('old')\ny = 1\n")
    repo.write("db/migrations/001.sql", "create table t (\n  a int\n);\n")
    repo.commit()
    return repo


@pytest.fixture
def claude(project):
    """With holds on."""
    return informed(project, "claude")


@pytest.fixture(params=["claude", "codex"])
def agent(project, request):
    return informed(project, request.param)
