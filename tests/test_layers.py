"""What import-linter cannot hold: the modules inside the folders, their names, and a decision with no side effects."""

import ast
import graphlib
import subprocess
import sys
from collections import Counter
from pathlib import Path

import grimp

import rulecue
from tests.support.agents import Agent
from tests.support.faults import patched
from tests.support.repo import INIT_SETTINGS
from tests.support.texts import shop_spec

# Notes each file, process and socket that is used under `decide`, unless an import uses it.
AUDIT = """
import os, sys

def audit(event, arguments):
    if event.partition(".")[0] not in ("open", "os", "subprocess", "socket", "sqlite3"):
        return
    frame = sys._getframe()
    while frame and "importlib" not in frame.f_code.co_filename:
        if (frame.f_globals.get("__name__"), frame.f_code.co_name) == ("rulecue.delivery.decide", "decide"):
            os.write(log, f"{event} {arguments}\\n".encode())
        frame = frame.f_back

log = os.open(os.path.expanduser("~/audit.log"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
sys.addaudithook(audit)
"""
IMPORT_EACH_FIRST = """
import importlib, sys

for module in sys.argv[1:]:
    for name in [name for name in sys.modules if name.startswith("rulecue")]:
        del sys.modules[name]
    importlib.import_module(module)
"""


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("rulecue", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) - {module} for module in graph.modules}

    # A circle raises CycleError, which names its modules.
    order = list(graphlib.TopologicalSorter(imports).static_order())

    assert order.index("rulecue.core.events") < order.index("rulecue.hook.pipeline")


def test_each_module_can_be_the_first_to_be_imported():
    """A circle through a package's `__init__` breaks only some orders of import, and forked runs try just one."""
    modules = grimp.build_graph("rulecue", cache_dir=None).modules - {"rulecue.__main__"}

    subprocess.run([sys.executable, "-c", IMPORT_EACH_FIRST, *sorted(modules)], env={}, check=True)


def test_no_private_module_of_python_is_imported():
    graph = grimp.build_graph("rulecue", include_external_packages=True, cache_dir=None)
    standard = graph.modules & sys.stdlib_module_names

    assert "json" in standard
    assert {name for name in standard if name.startswith("_")} <= {"__future__"}


def test_no_public_class_name_is_used_twice():
    trees = [ast.parse(file.read_bytes()) for file in Path(rulecue.__file__).parent.rglob("*.py")]
    names = Counter(node.name for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef))

    assert "Answer" in names
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []


def test_deciding_opens_no_file_starts_no_process_and_touches_no_socket(repo, tmp_path):
    repo.config(**INIT_SETTINGS, search=["docs"])
    repo.rule("api", "api/**", "Log through the logger.\n<!-- rulecue: forbid: print -->")
    repo.rule("db", "db/**", "Never edit a migration.\n<!-- rulecue: frozen: db/** -->")
    for folder in (".trellis/spec", ".claude/rules"):
        repo.rule("web", "web/**", "Label every button.", folder=folder)
    repo.write("docs/shop.md", shop_spec())
    repo.write("db/001.sql")
    repo.commit()
    agent = Agent(repo, "opencode", env=patched(tmp_path, AUDIT))

    assert "Log through the logger." in agent.read("api/a.py").text
    assert agent.write("web/a.ts").text.count("Label every button.") == 1
    chosen = agent.write("shop/refund.py", "refund(order)").text
    assert "RULE-refund" in chosen and "RULE-parcel" not in chosen
    agent.boundary()
    assert "<spec-finding" in agent.write("api/a.py", "print(1)").text
    assert "<spec-finding" in agent.write("db/001.sql").text
    agent.boundary()
    assert not agent.write("api/a.py", "print(1)").held
    agent.compact()
    assert "Label every button." in agent.read("web/a.ts").text

    assert (repo.home / "audit.log").read_text() == ""


def test_the_audit_notices_a_file_that_is_opened_while_deciding(repo, tmp_path):
    repo.rule("api", "api/**")
    fault = "from rulecue.delivery import decide\ndecide.notice = lambda *_: open(os.devnull).read()"

    Agent(repo, env=patched(tmp_path, AUDIT + fault)).read("api/a.py")

    assert "open ('/dev/null'" in (repo.home / "audit.log").read_text()
