import os

import pytest

from rulecue import touches
from rulecue.core.events import EDIT, PATCH, SHELL, WRITE, Call, Replacement
from rulecue.touches.writes import MAX_BYTES, describe


def test_a_whole_new_text(project):
    write = project.describe(Call(WRITE, "src/a.py", content="a\r\nb"))["src/a.py"]
    assert (write.before, write.after, write.is_known) == ("old src/a.py\n", "a\nb", True)
    assert (write.added, write.removed) == ("a\nb", "old src/a.py\n")


@pytest.mark.parametrize(
    ("text", "edits", "after"),
    [
        ("a\nb\n", [("a", "x"), ("x\nb", "y")], "y\n"),
        ("\ufeffa\r\nb\r\n", [("a\nb", "x\ny")], "x\ny\n"),
        ("a\nb\n", [("a\r\nb", "x")], "x\n"),
        ("a a\n", [("a", "aa", True)], "aa aa\n"),
        ("", [("", "x")], "x"),
        ("a a\n", [("a", "x")], None),
        ("a\n", [("b", "x")], None),
        ("a\n", [("", "x")], None),
    ],
)
def test_edits_apply_as_file_tools_apply_them(text, edits, after, project):
    project.write("f", text)
    write = project.describe(Call(EDIT, "f", edits=tuple(Replacement(*edit) for edit in edits)))["f"]
    assert (write.after, write.is_known) == (after, True)


@pytest.mark.parametrize("data", [b"a\0b", b"a\n" * MAX_BYTES], ids=["binary", "large"])
def test_a_file_that_is_not_read_is_judged_by_the_edit(data, project):
    project.write("f", data)
    write = project.describe(Call(EDIT, "f", edits=(Replacement("a", "x"), Replacement("b", "y\n"))))["f"]
    assert (write.before, write.after, write.added, write.removed) == (None, None, "x\ny\n", "a\nb\n")


def test_a_pipe_is_not_opened(project):
    os.mkfifo(project.folder / "f")
    assert project.describe(Call(SHELL, "echo x >> f"))["f"].before is None


def test_a_file_tool_that_gives_no_text(project):
    write = project.describe(Call(EDIT, "src/a.py"))["src/a.py"]
    assert (write.before, write.after, write.is_known) == ("old src/a.py\n", None, False)


def patch(*lines):
    return Call(PATCH, "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""]))


@pytest.mark.parametrize(
    ("text", "hunks", "after"),
    [
        ("a\nb\nc", "@@| a|-b|+x", "a\nx\nc\n"),
        ("a\r\nb\r\n", "-b|+x", "a\nx\n"),
        ("f\na\ng\na\n", "@@ g|-a|+x", "f\na\ng\nx\n"),
        ("f\na\ng\nh\na\n", "@@ g|@@ h|-a|+x", "f\na\ng\nh\nx\n"),
        ("a\nb\na\n", "@@|-a|+x||@@|-a|+y", "x\nb\ny\n"),
        ("a\nb\na\n", "@@|-a|+x|*** End of File", "a\nb\nx\n"),
        ("a\nb\n", "@@ a|+x", "a\nb\nx\n"),
        ("a\n\nb\n", "@@| a||-b", "a\n\n"),
        ("  a  \n“b”\n", '@@|-a|-"b"|+x', "x\n"),
        ("a\n", "@@|-b|+x", None),
        ("a\n", "@@ g|-a|+x", None),
    ],
)
def test_hunks_apply_as_codex_applies_them(text, hunks, after, project):
    project.write("f", text)
    write = project.describe(patch("*** Update File: f", *hunks.split("|")))["f"]
    assert (write.after, write.is_known) == (after, True)


def test_a_patch_adds_deletes_and_moves(project):
    update = ["*** Update File: src/a.py", "*** Move to: z.py", "@@", " old src/a.py", "+new"]
    writes = project.describe(patch("*** Add File: n", "+x", "+", "*** Delete File: src/b.py", *update))
    assert (writes["n"].before, writes["n"].after) == ("", "x\n\n")
    assert [name for name, write in writes.items() if write.deletes] == ["src/b.py", "src/a.py"]
    moved = writes["z.py"]
    assert moved.moved_from == str(project.folder / "src/a.py")
    assert (moved.before, moved.after, moved.added) == ("old src/a.py\n", "old src/a.py\nnew\n", "new\n")


def test_a_patch_that_does_not_apply_is_judged_by_its_lines(project):
    call = patch("*** Update File: src/a.py", "@@", " absent", "-gone", "+new")
    for form in (call, Call(SHELL, f"apply_patch <<'E'\n{call.target}E")):
        write = project.describe(form)["src/a.py"]
        assert (write.after, write.added, write.removed, write.is_known) == (None, "new\n", "gone\n", True)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("mv src/b.py t && mv t src/a.py", {"before": "old src/b.py\n", "after": "old src/b.py\n", "added": ""}),
        ("echo x > t; mv t src/a.py", {"before": "old src/a.py\n", "after": "x\n", "moved_from": ""}),
        ("mv src/a.py t; mv t src/a.py", {"after": "old src/a.py\n", "moved_from": "", "deletes": False}),
        ("sed s/a/b/ src/a.py > t && mv t src/a.py", {"before": "old src/a.py\n", "after": None, "is_known": False}),
        ("sed -i s/a/b/ src/a.py", {"after": None, "added": "", "removed": "", "is_known": False}),
        ("make > src/a.py", {"after": None, "added": "", "removed": "", "is_known": False}),
        ("echo x 2> src/a.py", {"after": None, "is_known": False}),
        ("cp $X src/a.py", {"after": None, "is_known": False}),
        ("{ echo x; make; } > src/a.py", {"after": None, "added": "x\n", "is_known": False}),
        ("echo x $Y > src/a.py", {"after": None, "added": "x …\n", "removed": "old src/a.py\n", "is_known": True}),
        ("if t; then echo x > src/a.py; else echo y > src/a.py; fi", {"after": None, "added": "x\ny\n"}),
        ("black src/a.py", {"after": None, "is_known": False, "rearranges": True}),
        ("echo x >> src/a.py; black src/a.py", {"added": "x\n", "is_known": True, "rearranges": False}),
        ("echo x >> src/a.py; git restore src/a.py", {"added": "", "rearranges": True}),
        ("git show HEAD~1:src/a.py > src/a.py", {"rearranges": True}),
        ("git cat-file -p main:src/a.py | tee src/a.py", {"rearranges": True}),
        ("git show HEAD:src/b.py >> src/a.py", {"rearranges": False, "added": ""}),
        ("git show HEAD:src/a.py | sed s/a/b/ > src/a.py", {"rearranges": False}),
        ("rm src/a.py", {"after": "", "removed": "old src/a.py\n", "deletes": True, "is_known": True}),
    ],
)
def test_shell_writes_in_sequence(command, expected, project):
    write = project.describe(Call(SHELL, command))["src/a.py"]
    assert {field: getattr(write, field) for field in expected} == expected


def test_a_description_can_be_limited_to_some_files(project):
    call, cwd = Call(SHELL, "echo x > t; cp t n; rm src/a.py"), str(project.folder)
    (write,) = describe(call, cwd, touches.find(call, cwd), {f"{cwd}/n"})
    assert write.after == "x\n"
