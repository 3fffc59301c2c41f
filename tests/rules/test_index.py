"""The index of rules follows their files."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from rulecue.rules.library import Library
from rulecue.rules.store import index as index_module
from rulecue.rules.store import rechecks
from tests.support.faults import linux_only, obey_permissions, patched, run, writing


@pytest.fixture
def repo(repo):
    repo.rule("api", "src/**")
    return repo


@linux_only
def test_odd_files_among_the_rules_are_reported_and_harm_no_other(repo, codex):
    folder = repo.root / ".trellis/spec"
    os.mkfifo(folder / "fifo.md")
    for name, target in (("loop.md", "loop.md"), ("circle", "."), ("top", "/"), ("zero.md", "/dev/zero")):
        (folder / name).symlink_to(target)
    repo.rule("locked", "src/**").chmod(0)
    answer = run(codex, preexec_fn=obey_permissions)
    assert answer.text.count("RULE-") == answer.text.count("RULE-api") == 1
    assert all(f"spec/{name}.md:1:" in answer.notice for name in ("fifo", "loop", "zero", "locked"))
    (folder / "locked.md").chmod(0o644)
    assert "RULE-locked" in codex.write("src/a.ts").text


def test_an_index_too_big_for_one_event_is_built_over_several(repo):
    for number in range(120):
        repo.rule(f"r{number:03}", f"dir{number}/**")
    time.sleep(0.05)
    unread = []
    for _ in range(3):
        library = Library([str(repo.root)], lambda done, total: False)
        matches = library.match([str(repo.root / "dir119/a.ts")])
        unread.append(library.unread)
    assert unread == [71, 21, 0] and len(matches) == 1


@pytest.mark.parametrize(
    ("path", "counts"), [("r{}/AGENTS.md", [0, 1, 2, 3]), (".claude/rules/{}.md", [50, 100, 120, 120])]
)
def test_each_event_that_is_out_of_time_still_gets_further(repo, path, counts):
    for number in range(max(counts)):
        repo.write(path.format(number), f"---\npaths: r*/*.ts\n---\nRule {number}.")
    time.sleep(0.05)
    if "rules" in path:
        Library([str(repo.root)]).match([str(repo.root / "other")])
    files = [str(repo.root / f"r{number}/a.ts") for number in range(3)]
    for expected in counts:
        library = Library([str(repo.root)], lambda done, total: False)
        assert len(library.match(files)) == expected
        assert bool(library.unread) == (expected < max(counts))


def test_the_first_event_reads_in_full_only_the_rules_that_its_files_lead_to(repo, codex, tmp_path):
    repo.config(hold=True, tools=["Edit"])
    repo.write(".claude/rules/other.md", "---\ndescription: Other\npaths:\n  - 'lib/**/*.{ts,js}'\n---\nText.")
    repo.write(".claude/rules/own.md", "---\ndescription: Own\npaths:\n  - 'src/**/*.{ts,js}'\n---\nRULE-own.")
    repo.write(".trellis/spec/broken.md", "---\npaths: [unclosed\n---\nText.")
    # Files that have only just changed are looked at again by the next event.
    time.sleep(0.05)
    slow = ("yaml", "bracex", "subprocess")
    codex.env = patched(tmp_path, f"import sys\nsys.modules.update(dict.fromkeys({slow}))")
    answer = codex.write("src/a.ts")
    assert answer.held and "RULE-own" in answer.text and "broken.md:2:" in answer.notice
    # In a new process, since this one may have started before the package's folders got their compiled files.
    script = (
        "import os; from rulecue.rules.library import Library\n"
        "(index,) = Library([os.getcwd()]).indexes(os.path.abspath('a'))\n"
        "print(*(os.path.basename(file) for file, entry in zip(index.files(), index.stored.entries) if not entry))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=repo.root, env=repo.env) == b"other.md\n"


def test_a_very_large_index_sees_its_folders_and_matching_rules_at_once_and_the_others_soon(repo, monkeypatch):
    def governing(path):
        time.sleep(0.05)
        matches = Library([str(repo.root)], hurried=True).match([str(repo.root / path)])
        return [Path(match.rule.path).stem for match in matches]

    monkeypatch.setattr(index_module, "MANY_RULES", 1)
    monkeypatch.setattr(rechecks, "SECONDS", 1000)
    repo.rule("other", "lib/**")
    assert governing("src/a.ts") == governing("src/a.ts") == ["api"]
    repo.rule("new", "src/**")
    assert governing("src/a.ts") == ["api", "new"]
    repo.rule("other", "src/**")
    assert governing("src/a.ts") == ["api", "new"]
    rechecks.hasten()
    assert governing("src/a.ts") == ["api", "new", "other"]
    repo.rule("api", "src/*.py")
    assert governing("src/a.ts") == ["new", "other"]


def test_an_edit_is_seen_by_the_next_event_which_reads_no_other_rule(repo, codex, tmp_path):
    for number in range(5):
        repo.rule(f"r{number}", f"dir{number}/**")
    time.sleep(0.05)
    codex.write("src/a.ts")
    before = (repo.root / ".trellis/spec/r3.md").stat()
    os.utime(repo.rule("r3", "dirX/**"), ns=(before.st_atime_ns, before.st_mtime_ns))
    spy = "import sys\nsys.addaudithook(lambda event, args: event == 'open' and print(args[0], file=sys.stderr))"
    done = repo.run("hook", "codex", stdin=writing(codex, "dirX/a.ts"), env=patched(tmp_path, spy))
    assert "RULE-r3" in done.stdout
    assert {Path(line).name for line in done.stderr.split("\n") if line.endswith(".md")} == {"r3.md"}
    repo.rule("deep/new", "dirX/**")
    assert "RULE-deep/new" in codex.write("dirX/a.ts").text
