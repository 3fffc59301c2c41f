"""Our section of the configuration."""

import pytest
import yaml

from rulecue.install import templates
from rulecue.install.config_section import SECTION
from tests.support.agents import Agent
from tests.support.registrations import RELEASES

RELEASED, SECOND_RELEASE = (files[".trellis/config.yaml"] for files in RELEASES.values())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("content", ["# spec_injection:\r\n#   enabled: true\r\nname: é\r\n", "name: x", ""])
def test_the_section_is_added_to_a_configuration_as_it_is_saved(repo, content, encoding):
    repo.rule("api", "src/**")
    file = repo.write(".trellis/config.yaml", content.encode(encoding))
    repo.run("init", "--host=claude")
    assert file.read_text(encoding).startswith(content.replace("\r", ""))
    assert Agent(repo).write("src/a.ts").held
    repo.run("uninstall")
    assert file.read_bytes() == content.encode(encoding)


def test_a_section_that_the_user_wrote_or_changed_is_left_alone(repo):
    file = repo.config(enabled=True)
    before = file.read_text()
    assert "max_hold_chars: auto" in repo.run("init", "--host=pi").stdout
    assert file.read_text() == before
    file.unlink()
    repo.run("init", "--host=pi")
    file.write_text(changed := file.read_text() + "  max_spec_chars: 5000\n")
    assert "stays" in repo.run("uninstall").stdout
    assert file.read_text() == changed


@pytest.mark.parametrize(
    "content", ["{name: x}\n", "  name: x\n", "name: x\n...\n", "{name: x, spec_injection: {enabled: true}}\n"]
)
def test_a_configuration_that_cannot_be_appended_to_gets_advice(repo, content):
    file = repo.write(".trellis/config.yaml", content)
    output = repo.run("init", "--host=pi").stdout
    assert "  max_hold_chars: auto\n" in output and "  search: [.trellis/spec/]\n" in output
    assert file.read_text() == content


def test_a_section_that_follows_the_advice_gets_none(repo):
    repo.config(hold=["claude"], max_hold_chars="auto", max_pages=3, send_back=False, search=[])
    assert "advise" not in repo.run("init", "--host=pi").stdout


def test_init_writes_the_advised_settings_and_says_what_they_change(repo):
    repo.use_trellis()
    output = repo.run("init", "--host=pi").stdout
    assert "will now be held" in output and "are searched" in output and "0.1.0" not in output
    written = yaml.safe_load((repo.root / ".trellis/config.yaml").read_text())
    ours = {"hold": True, "max_hold_chars": "auto", "max_pages": 4, "send_back": True}
    assert written == {"spec_injection": {**ours, "search": [".trellis/spec/"]}}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("earlier", [RELEASED, SECOND_RELEASE], ids=list(RELEASES))
def test_a_released_section_is_brought_up_to_date_in_place(repo, earlier, encoding, newline):
    def saved(section):
        return f"a: é\n\n{section}# Theirs\nb:\n  c: 1\n".replace("\n", newline).encode(encoding)

    file = repo.write(".trellis/config.yaml", saved(earlier))
    assert "is up to date" in repo.run("init", "--host=pi").stdout
    assert file.read_bytes() == saved(SECTION)


@pytest.mark.parametrize("section", [RELEASED, SECTION], ids=["released", "current"])
@pytest.mark.parametrize("added", ["# Mine\n  tools: [Edit]\n", "\n#a\n\n#b\n\tenabled: no\n", "  # Mine\n"])
def test_a_section_with_lines_added_is_neither_updated_nor_removed(repo, section, added):
    file = repo.write(".trellis/config.yaml", section + added)
    repo.run("init", "--host=pi")
    assert "stays" in repo.run("uninstall").stdout
    assert file.read_text() == section + added


@pytest.mark.parametrize(
    ("before", "after", "left"),
    [("a: 1\n", "\nb: 2\n", "a: 1\nb: 2\n"), ("a: 1\n\n", "", "a: 1\n"), ("", " \n# End\n", "# End\n")],
)
def test_removing_the_section_keeps_the_lines_around_it(repo, before, after, left):
    file = repo.write(".trellis/config.yaml", before + RELEASED.rstrip() + after)
    repo.run("uninstall")
    assert file.read_text() == left


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_the_released_section_is_upgraded_and_removed_whatever_ends_its_lines(repo, line_end):
    def saved(content):
        return content.replace("\n", line_end).encode()

    file = repo.write(".trellis/config.yaml", saved(f"name: x\n\n{RELEASED}"))
    repo.run("init", "--host=claude")
    assert file.read_bytes() == saved(f"name: x\n\n{SECTION}")
    repo.run("uninstall")
    assert file.read_bytes() == saved("name: x\n")


def test_a_section_of_any_other_release_is_known_by_its_stamp(repo):
    header, _, *rest = SECTION.splitlines(keepends=True)
    file = repo.write(".trellis/config.yaml", templates.with_fingerprint(header, "".join(rest[:-2]), "#"))
    assert "the section that `init` wrote is outdated" in repo.run("doctor", status=1).stdout
    repo.run("init", "--host=pi")
    assert file.read_text() == SECTION


@pytest.mark.parametrize("section", [SECOND_RELEASE, SECTION], ids=["released", "current"])
@pytest.mark.parametrize(
    ("old", "new"), [("hold: true", "hold: false"), ("  max_pages: 4\n", ""), ("auto\n", "auto # A\n")]
)
def test_a_section_with_a_line_changed_is_the_user_s(repo, section, old, new):
    file = repo.write(".trellis/config.yaml", changed := section.replace(old, new))
    repo.run("init", "--host=pi")
    repo.run("uninstall")
    assert file.read_text() == changed


def test_a_byte_order_mark_alone_is_not_left_behind(repo):
    file = repo.write(".trellis/config.yaml", SECTION.encode("utf-8-sig"))
    repo.run("uninstall")
    assert not file.exists()
