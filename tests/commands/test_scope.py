"""`rulecue scope`."""

import codecs

import pytest

from rulecue.commands.shared.inventory import undelivered_specs
from rulecue.commands.shared.workspace import Workspace

SPEC = ".trellis/spec/backend/error-handling.md"
KEY = 'paths:\n  - "server/**/*.go"\n'
BODY = "# Errors\n\nWrap each with its cause, 错误 too.\n"


@pytest.fixture(autouse=True)
def project(repo):
    for path in ("server/go.mod", "server/main.go", "server/db/pool.go", "web/package.json", "web/src/App.tsx"):
        repo.write(path, "")
    repo.write(SPEC, BODY)


def reasons(report):
    return {each["path"].removeprefix(".trellis/spec/"): each["reason"] for each in report["left_alone"]}


def test_it_shows_the_evidence_the_cost_and_a_diff_and_changes_nothing(repo):
    before = repo.snapshot()

    output = repo.run("scope").stdout
    report = repo.json("scope")

    assert repo.snapshot() == before
    assert ".trellis/spec/backend: Go in server/\n" in output and "without interface components" in output
    assert f"{SPEC}: 2 files, {len(BODY) - 1} characters" in output
    assert '+paths:\n+  - "server/**/*.go"\n+---\n # Errors\n' in output
    (proposal,) = report["proposals"]
    assert (proposal["path"], proposal["paths"], proposal["files"]) == (SPEC, ["server/**/*.go"], 2)
    assert report["written"] is False


def test_after_write_the_specs_are_delivered_and_a_second_run_changes_nothing(repo):
    repo.write(".trellis/spec/frontend/type-safety.md", "No `any`.")
    repo.run("scope", "--write", cwd=repo.root / "web")
    written = repo.snapshot()

    assert repo.matches("server/cache/new.go") == [SPEC]
    assert repo.matches("web/src/App.tsx") == [".trellis/spec/frontend/type-safety.md"]
    assert repo.json("check", "--strict")["findings"] == []
    assert "Nothing to change: 2 with `paths` already" in repo.run("scope", "--write").stdout
    assert repo.snapshot() == written


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", f"---\n{KEY}---\n"),
        ("\n\n", f"---\n{KEY}---\n\n\n"),
        ("---\n---\n", f"---\n{KEY}---\n"),
        ("---\nname: e # kept\ndescription: >\n  Two\n  lines\n---\n\n", None),
        ("<!-- Licence -->\n---\nname: e\n---\n", None),
        ("---\npaths: # to do\nname: e\n---\n", '---\npaths: # to do\n  - "server/**/*.go"\nname: e\n---\n'),
        ("---\n  name: e\n---\n", '---\n  name: e\n  paths:\n    - "server/**/*.go"\n---\n'),
        ("---\n\nOnly a ruled line.\n\n---\n", f"---\n{KEY}---\n---\n\nOnly a ruled line.\n\n---\n"),
    ],
)
def test_write_keeps_the_frontmatter_that_is_there(repo, before, after):
    if after is None:
        head, fence, tail = before.rpartition("---\n")
        after = head + KEY + fence + tail
    file = repo.write(SPEC, before + BODY)

    repo.run("scope", "--write")

    assert file.read_text() == after + BODY
    assert repo.matches("server/main.go") == [SPEC]


@pytest.mark.parametrize(
    ("mark", "codec", "ending"),
    [
        (codecs.BOM_UTF8, "utf-8", "\n"),
        (b"", "utf-8", "\r\n"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "\r"),
    ],
)
def test_write_keeps_the_encoding_the_line_ends_and_the_mode(repo, mark, codec, ending):
    def saved(text):
        return mark + text.replace("\n", ending).encode(codec)

    file = repo.write(SPEC, saved(BODY + "No last line end"))
    file.chmod(0o640)

    repo.run("scope", "--write")

    assert file.read_bytes() == saved(f"---\n{KEY}---\n{BODY}No last line end")
    assert file.stat().st_mode & 0o777 == 0o640


def test_a_link_stays_a_link_and_nothing_outside_the_project_is_written(repo, tmp_path):
    inside, outside = repo.write("docs/logging.md", BODY + "Log."), tmp_path / "shared.md"
    outside.write_text(BODY + "Share.")
    folder = repo.root / ".trellis/spec/backend"
    for name, target in (("logging.md", inside), ("quality.md", inside), ("shared.md", outside)):
        (folder / name).symlink_to(target)

    repo.run("scope", "--write")

    assert (folder / "logging.md").is_symlink()
    assert inside.read_text() == f"---\n{KEY}---\n{BODY}Log."
    assert outside.read_text() == BODY + "Share."
    assert repo.json("scope")["proposals"] == []


def test_what_is_left_alone_is_named_with_the_reason(repo):
    specs = {
        "backend/index.md": ("# Index", "an index"),
        "guides/reuse.md": ("Search `server/` first.", "a guide"),
        "backend/off.md": ("---\npaths: []\n---\nText.", "`paths: []`"),
        "backend/typo.md": ("---\nglobs: server/**\n---\nText.", "a mistake"),
        "backend/latin.md": ("caf\xe9".encode("latin-1"), "cannot be read"),
        "backend/linked.md": ("error-handling.md", "the name of another file"),
        "backend/blank.md": ("", "empty"),
        "gone/frontend/hooks.md": ("Name them well.", "left to `search`"),
    }
    for path, (text, _) in specs.items():
        repo.write(f".trellis/spec/{path}", text)
    repo.rule("backend/mine", "server/db/**")
    before = repo.snapshot()

    report = repo.json("scope", "--write")

    assert reasons(report).keys() == specs.keys()
    assert all(word in reasons(report)[path] for path, (_, word) in specs.items())
    assert report["scoped"] == [".trellis/spec/backend/mine.md"]
    assert [path for path, data in repo.snapshot().items() if data != before[path]] == [SPEC]


def test_an_unfilled_template_is_left_alone(repo):
    repo.write(SPEC, "# Errors\n\n## Overview\n\n(To be filled by the team)\n")
    assert "still a template" in reasons(repo.json("scope"))["backend/error-handling.md"]


@pytest.mark.parametrize("real", ["AGENTS.md", SPEC])
def test_a_spec_that_is_the_same_file_as_agents_md_is_left_alone(repo, real):
    (repo.root / SPEC).unlink()
    file = repo.write(real, BODY)
    (link,) = {"AGENTS.md", SPEC} - {real}
    (repo.root / link).symlink_to(file)

    output = repo.run("scope", "--write").stdout

    assert file.read_text() == BODY
    assert "the same file as AGENTS.md" in output


def test_a_spec_in_doubt_is_left_to_search_and_a_project_without_search_is_told(repo):
    repo.write(".trellis/spec/backend/idempotency.md", "Send a key.")
    assert "`search` does not cover" in repo.run("scope").stdout

    repo.config(search=[".trellis/spec/"])

    output = repo.run("scope").stdout
    assert "left to `search`" in output and "does not cover" not in output
    assert repo.json("scope")["left_alone"][0]["searched"] is True


def test_packages_are_read_from_the_configuration_and_may_be_repositories_of_their_own(repo):
    repo.write(".trellis/config.yaml", "other: [\npackages:\n  # Ours\n  pay:\n    path: ./billing/\n    git: true\n")
    repo.write(".trellis/spec/pay/backend/logging.md", "Log it.")
    repo.write(".gitignore", "billing\n")
    repo.write("billing/app.py")
    repo.git("init", "-q", cwd=repo.root / "billing")

    proposals = {each["path"]: each["paths"] for each in repo.json("scope")["proposals"]}

    assert proposals[".trellis/spec/pay/backend/logging.md"] == ["billing/**/*.py"]


def test_packages_that_cannot_be_read_are_reported_and_the_rest_goes_on(repo):
    repo.write(".trellis/config.yaml", "packages:\n  pay: [\n")
    done = repo.run("scope")
    assert "`packages` is not valid YAML" in done.stderr and "server/**/*.go" in done.stdout


def test_a_sub_projects_patterns_start_at_its_own_folder(repo):
    repo.write("tools/bot/.trellis/spec/backend/logging.md", "Log it.")
    repo.write("tools/bot/app/main.py")

    repo.run("scope", "--write")

    assert repo.matches("tools/bot/app/main.py") == ["tools/bot/.trellis/spec/backend/logging.md"]


def test_other_commands_are_told_of_the_specs_that_reach_no_agent(repo, monkeypatch):
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("HOME", str(repo.home))
    repo.write(".trellis/spec/backend/index.md", "# Index")
    repo.write(".trellis/spec/backend/off.md", "---\npaths: []\n---\nText.")

    assert [rule.path for rule in undelivered_specs(Workspace())] == [SPEC]
    repo.run("scope", "--write")
    assert undelivered_specs(Workspace()) == []


def test_a_project_without_specs_is_told_so(repo):
    (repo.root / SPEC).unlink()
    assert "There is no spec" in repo.run("scope").stdout


@pytest.mark.parametrize(("kind", "is_scoped"), [("", True), ("type: submodule", False), ("git: true", False)])
def test_a_package_whose_folder_is_gone_is_found_anew_unless_it_is_only_not_checked_out(repo, kind, is_scoped):
    repo.write(".trellis/config.yaml", f"packages:\n  backend:\n    path: old/server\n    {kind}\n")
    repo.write("server/main.go")
    spec = repo.write(".trellis/spec/backend/errors.md", "Wrap them, as `server/main.go` does.\n```go\n```")

    repo.run("scope", "--write")

    assert ("server/**/*.go" in spec.read_text()) == is_scoped


def test_a_features_spec_with_the_paths_of_a_whole_layer_is_pointed_out(repo):
    for name in ("error-handling", "logging-guidelines", "refunds"):
        repo.rule(f"backend/{name}", "server/**/*.go")
    repo.rule("backend/pooling", "server/db/**")

    assert repo.json("scope")["too_broad"] == [".trellis/spec/backend/refunds.md"]
    assert "Remove those `paths`" in repo.run("scope").stdout
