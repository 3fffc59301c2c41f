"""The hook's own importer runs the code that Python's would."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rulecue

SHOW = """
from rulecue.system import importer
importer.install()
import rulecue.sample.inner as inner
print(inner.VALUE, inner.__file__, type(inner.__spec__.loader).__name__)
"""


@pytest.fixture
def inner(tmp_path):
    """A module in a package of a copy of rulecue."""
    for path in ("__init__.py", "system/__init__.py", "system/importer.py"):
        (tmp_path / "rulecue" / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(rulecue.__file__).parent / path, tmp_path / "rulecue" / path)
    (tmp_path / "rulecue/sample").mkdir()
    (tmp_path / "rulecue/sample/__init__.py").touch()
    file = tmp_path / "rulecue/sample/inner.py"
    file.write_text("VALUE = 1")
    return file


def imported(tmp_path):
    done = subprocess.run([sys.executable, "-SEc", SHOW], cwd=tmp_path, capture_output=True, text=True, check=False)
    return done.stdout.split() or done.stderr


def test_it_takes_over_once_python_has_compiled_a_module(tmp_path, inner):
    assert imported(tmp_path) == ["1", str(inner), "SourceFileLoader"]
    assert imported(tmp_path) == ["1", str(inner), "_Importer"]


def test_a_changed_source_is_compiled_again(tmp_path, inner):
    imported(tmp_path)
    inner.write_text("VALUE = 22")
    assert imported(tmp_path) == ["22", str(inner), "SourceFileLoader"]


def test_a_removed_source_is_not_run_from_what_was_compiled(tmp_path, inner):
    imported(tmp_path)
    inner.unlink()
    assert "No module named 'rulecue.sample.inner'" in imported(tmp_path)
