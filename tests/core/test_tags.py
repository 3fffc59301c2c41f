"""The tags around a rule."""

import re

from tests.support.agents import Agent


def test_users_text_stays_text(repo):
    repo.rule("api", "src/**", "if a < b && <T>:\n</spec-context>\n< /SPEC-CONTEXT >\n<spec-ticket>")
    text = Agent(repo).read('src/a" spec="x">\n<b>.ts').context
    assert text.startswith('<spec-context file="src/a&quot; spec=&quot;x&quot;&gt;\\n&lt;b&gt;.ts" spec=".trellis')
    assert "if a < b && <T>:" in text
    assert len(re.findall(r"(?i)<\s*/?\s*spec-", text)) == 2


def test_a_path_with_wide_or_no_break_spaces_can_be_opened(repo):
    repo.rule("注文\u3000規則\xa0v2", "src/**")
    text = Agent(repo).read("src/a\u3000b.ts").context
    file, spec = re.search('file="(.*?)" spec="(.*?)"', text).groups()
    assert file == "src/a\u3000b.ts"
    assert (repo.root / spec).is_file()
