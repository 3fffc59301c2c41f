"""The index of rules follows their files."""

import os
import time
from pathlib import Path

import pytest

from rulecue.rules.library import Library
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
    ("path", "counts"), [("r{}/AGENTS.md", [0, 1, 2, 3]), (".claude/rules/{}.md", [49, 99, 120, 120])]
)
def test_each_event_that_is_out_of_time_still_gets_further(repo, path, counts):
    for number in range(max(counts)):
        repo.write(path.format(number), f"---\npaths: r*/*.ts\n---\nRule {number}.")
    time.sleep(0.05)
    files = [str(repo.root / f"r{number}/a.ts") for number in range(3)]
    for expected in counts:
        library = Library([str(repo.root)], lambda done, total: False)
        assert len(library.match(files)) == expected
        assert bool(library.unread) == (expected < max(counts))


def test_of_very_many_rules_those_for_the_touched_file_are_read_first(repo):
    for number in range(1100):
        repo.rule(f"r{number:04}", f"dir{number}/**/*.{{ts,js}}")
    repo.rule("z-everywhere", "**/*.ts")
    library = Library([str(repo.root)], lambda done, total: False)
    matches = library.match([str(repo.root / "dir1099/a.ts")])
    assert library.unread > 1000
    assert [Path(match.rule.path).stem for match in matches] == ["r1099", "z-everywhere"]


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
