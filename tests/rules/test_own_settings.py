"""Our own defaults in a project without Trellis, and `.rulecue.yaml`."""

import pytest

from rulecue.core.settings import OUR_DEFAULTS, Settings
from rulecue.rules.library import Library
from tests.support.agents import Agent


def settings(repo, file="a.ts"):
    return Library([str(repo.root)]).settings(str(repo.root / file))


def ours(found):
    return {key: getattr(found, key) for key in OUR_DEFAULTS}


def test_a_project_with_only_rule_files_is_held_and_a_trellis_project_is_not(repo):
    repo.rule("api", "src/**", folder=".agents/rules")
    assert ours(settings(repo)) == {"hold": True, "max_hold_chars": "auto", "max_pages": 4, "send_back": True}
    assert Agent(repo).write("src/a.ts").held
    repo.use_trellis()
    assert ours(settings(repo)) == ours(Settings()) and not settings(repo).send_back
    assert not Agent(repo, session="two").write("src/a.ts").held


def test_a_sub_project_with_trellis_has_its_defaults(repo):
    repo.rule("api", "src/**", folder="pkg/.trellis/spec")
    repo.rule("ui", "src/**", folder="pkg/ui/.agents/rules")
    assert [settings(repo, file).send_back for file in ("a.ts", "pkg/a.ts", "pkg/ui/a.ts")] == [True, False, False]


@pytest.mark.parametrize(
    "content",
    [
        "hold: false\nexclude: [**/old.md]\n",
        "\ufeff---\r\n# spec_injection\r\nHold: No # for now\r\nexclude:\r\n\t- **/old.md\r\n",
        "  hold: off\n  exclude: '**/old.md'".encode("utf-16"),
        '{"hold": false, "exclude": ["**/old.md"]}',
        "spec_injection:\n  hold: false\n  exclude: [**/old.md]\n",
    ],
)
@pytest.mark.parametrize("file", [".rulecue.yaml", "../home/.config/rulecue/config.yaml"])
def test_our_own_files_take_either_form_as_people_save_it(repo, file, content):
    repo.rule("old", "src/**", folder=".agents/rules")
    assert repo.matches("src/a.ts")
    repo.write(file, content)
    assert ours(settings(repo)) == OUR_DEFAULTS | {"hold": False}
    assert repo.matches("src/a.ts") == []
    assert Library([str(repo.root)]).problems() == [] and repo.run("check", "--strict")


def test_it_wins_over_trellis_s_file_key_by_key_and_the_person_s_wins_over_both(repo):
    repo.config(max_pages=2, max_total_chars=100, scan=False)
    repo.write(".rulecue.yaml", "max_pages: 3\nmax_total_chars: 200\n")
    repo.write("../home/.config/rulecue/config.yaml", "max_total_chars: 300\n")
    found = settings(repo)
    assert (found.scan, found.max_pages, found.max_total_chars, found.hold) == (False, 3, 300, None)


def test_a_sub_project_needs_nothing_but_the_file(repo):
    repo.rule("api", "**/*.ts", folder=".agents/rules")
    repo.write(".rulecue.yaml", "max_pages: 2\n")
    repo.write("quiet/.rulecue.yaml", "enabled: false\n")
    repo.write("plain/.rulecue.yaml", "# hold: false\n")
    assert settings(repo, "plain/a.ts").max_pages == 2
    assert not Agent(repo).write("quiet/a.ts").text
    assert Agent(repo).write("plain/a.ts").held


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("scan: true\nhodl: false\n", ".rulecue.yaml:2: warning: `hodl` is not a setting"),
        ("send_back: twice\n", ".rulecue.yaml:1: error: `send_back` has a bad value"),
        ("hold: [unclosed\n", "the file is not valid YAML"),
        ("hold:false\n", "the file holds no settings"),
        ("spec_injecton:\n  hold: false\n", "did you mean `spec_injection`?"),
    ],
)
def test_check_names_a_fault_and_the_defaults_apply(repo, content, message):
    repo.write(".rulecue.yaml", content)
    assert message in repo.run("check", "--strict", status=1).stdout
    assert ours(settings(repo)) == OUR_DEFAULTS


@pytest.mark.parametrize("file", [".rulecue.yaml", ".trellis/config.yaml"])
def test_doctor_names_the_file_to_change(repo, file):
    repo.write(file, "spec_injection:\n  enabled: false\n")
    assert f"change it in {file}" in repo.run("doctor", status=1).stdout
