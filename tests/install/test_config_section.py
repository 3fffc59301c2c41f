"""Our section of the configuration."""

import pytest

from tests.support.agents import Agent


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("content", ["# spec_injection:\r\n#   enabled: true\r\nname: é\r\n", "name: x"])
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
    assert "max_hold_chars: 28000" in repo.run("init", "--host=pi").stdout
    assert file.read_text() == before
    file.unlink()
    repo.run("init", "--host=pi")
    file.write_text(changed := file.read_text() + "  max_spec_chars: 5000\n")
    assert "stays" in repo.run("uninstall").stdout
    assert file.read_text() == changed
