"""`missing-command` and `missing-name`."""

import json

import pytest


def named(check):
    return [(each.code, each.file, each.line, each.message.split("`")[1]) for each in check()]


@pytest.mark.parametrize("is_committed", [True, False])
@pytest.mark.parametrize(
    "text",
    [
        "Run `make verify`.",
        "Run `make -j4 test verify V=1`.",
        "```sh\n$ make verify # all\n```",
        "```\nmake verify\n```",
    ],
)
def test_a_removed_make_target_is_a_warning(repo, check, text, is_committed):
    repo.write("Makefile", ".PHONY: verify\ntest verify: deps\n\ttrue\n")
    repo.write("AGENTS.md", f"{text}\nAlways make verify steps short, and try `make deploy`.\n")
    repo.commit()
    assert check() == []
    repo.write("Makefile", ".PHONY: verify\nverify := 1\ntest:\n\techo verify: no\n")
    if is_committed:
        repo.commit()
    assert [(each.level, each.code, each.message) for each in check()] == [
        ("warning", "missing-command", "the make target `verify` does not exist")
    ]


@pytest.mark.parametrize(("file", "text"), [("mk/test.mk", "test-unit:\n"), ("Makefile", "test-%:\n")])
def test_a_target_that_is_now_made_elsewhere_is_not_missed(repo, check, file, text):
    repo.write("Makefile", "test-unit:\n")
    repo.write("AGENTS.md", "Run `make test-unit`.")
    repo.commit()
    repo.write("Makefile", "include mk/*.mk\n")
    repo.write(file, text)
    assert check() == []


@pytest.mark.parametrize("runner", ["npm run", "pnpm", "pnpm --filter web run", "yarn", "cd web && bun run"])
def test_a_removed_package_script_is_a_warning(repo, check, runner):
    repo.write("web/package.json", json.dumps({"scripts": {"lint:css": "x", "build": "y"}}))
    repo.write("CLAUDE.md", f"Run `{runner} lint:css -- build`, `{runner} build` and `npm install`.")
    repo.commit()
    repo.write("web/package.json", json.dumps({"scripts": {"build": "y"}, "config": {"lint:css": 1}}))
    repo.commit()
    assert named(check) == [("missing-command", "CLAUDE.md", 1, "lint:css")]


@pytest.mark.parametrize("span", ["load_member()", "load_member", "store.load_member(id, fresh=True)"])
def test_a_renamed_identifier_is_a_warning_that_quotes_no_source(repo, check, span):
    repo.write("src/store.py", "def load_member(key='hunter2'): ...\n")
    repo.write("AGENTS.md", f"Use `{span}`, and never `fetch_anything()`.")
    repo.commit()
    repo.write("src/store.py", "def load_member_by_id(): ...\n")
    repo.write("CHANGELOG.md", "`load_member` has a new name.")
    repo.commit()
    assert named(check) == [("missing-name", "AGENTS.md", 1, "load_member")]
    assert "hunter2" not in str(check()[0])


def test_a_line_written_after_the_name_went_is_no_finding(repo, check):
    repo.write("src/store.py", "def load_member(): ...\n")
    repo.write("AGENTS.md", "Use `load_member()`.")
    repo.commit()
    repo.write("src/store.py", "")
    repo.write("AGENTS.md", "Do not bring `load_member()` back.")
    assert check() == []
    repo.commit()
    assert check() == []


def test_a_ban_on_a_librarys_function_is_not_stale_once_the_code_obeys_it(repo, check):
    repo.write("src/clock.py", "def now():\n    if datetime.utcnow():\n        return datetime.utcnow()\n")
    repo.write("AGENTS.md", "Never call `datetime.utcnow()` or `utcnow`.")
    repo.commit()
    repo.write("src/clock.py", "def now():\n    return time.time()\n")
    assert check() == []


def test_a_line_keeps_its_age_in_another_file_and_with_another_path(repo, check):
    repo.write("src/store.py", "def load_member(): ...\n")
    repo.write("CLAUDE.md", "Use `load_member()` of `src/store.py`.")
    repo.commit()
    repo.write("src/store.py", "")
    repo.commit()
    (repo.root / "CLAUDE.md").unlink()
    repo.write("AGENTS.md", "# Data\n\n- Use `load_member()` of `src/db/pool.ts`.")
    repo.commit()
    assert named(check) == [("missing-name", "AGENTS.md", 3, "load_member")]


def test_a_deleted_module_is_one_finding(repo, check):
    repo.write("old_store.py", "old_store = 1\n")
    repo.write("AGENTS.md", "See `old_store.py`.")
    repo.commit()
    repo.git("rm", "-q", "old_store.py")
    assert named(check) == [("missing-path", "AGENTS.md", 1, "old_store.py")]


@pytest.mark.parametrize(
    "source",
    [
        "export async function loadMember(id) {",
        "export const loadMember = () => 1;",
        "  loadMember(id: string): Member {",
        "func (s *Store) loadMember(id int) error {",
        "    pub(crate) fn loadMember(",
        "    public Task<List<Member>> loadMember(int id)",
        "        self.loadMember = None",
        "\tloadMember string",
        "flag = os.environ['loadMember']",
    ],
)
def test_a_name_is_the_projects_own_in_any_language(repo, check, source):
    repo.write("src/store.txt", f"// Members.\r\n{source}\r\n")
    repo.write("AGENTS.md", "Use `loadMember`.")
    repo.commit()
    repo.write("src/store.txt", "")
    assert named(check) == [("missing-name", "AGENTS.md", 1, "loadMember")]
