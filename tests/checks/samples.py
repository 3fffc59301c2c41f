import re

from tests.support.repo import Repo

LOGGING = "RULE-svc.\n\n- Log through the logger.\n  <!-- rulecue: forbid: \\bprint\\( -->\n- Keep it short."
MIGRATIONS = "RULE-db.\n\nNever edit a migration that has shipped.\n<!-- rulecue: frozen: db/migrations/** -->"


def places(text):
    """The file and line of each finding in what the model got."""
    return [(file, int(line or 0)) for file, line in re.findall(r'<spec-finding file="(.*?)"(?: line="(\d+)")?', text)]


def with_submodule(project):
    inner = Repo(project.root.parent / "inner", project.home)
    inner.write("kept.py", "print('old')\n")
    inner.commit()
    project.git("submodule", "add", "-q", inner.root, "svc/lib")
    project.commit()
    return Repo(project.root / "svc/lib", project.home, git=False)
