"""What the person sees, on the hosts' real screens in tmux."""

import pytest

from tests.real_hosts.steps import read, step, write

pytestmark = pytest.mark.real_host


@pytest.mark.parametrize("host", ["claude", "codex-code", "opencode", "opencode-2", "pi", "pi-1"])
def test_the_screen_names_the_rules_and_does_not_show_them(lab, host):
    lab.repo.rule("api", "api/**")
    # Together these are more than can go beside one of Claude Code's denials.
    for name in ("db", "sql"):
        lab.repo.rule(name, "db/**", "".join(f"RULE-{name} line {number}.\n" for number in range(400)))
    lab.repo.write("api/a.txt")
    lab.init(host)
    if host == "opencode-2":
        lab.init(host, options=["--user"])
    steps = [
        step("start", read("api/a.txt")),
        step("read", write("db/b.txt"), sleep=2),
        step("held", write("db/b.txt")),
    ]
    seen = lab.play(host, [*steps, step("end", sleep=2)], screen=True)
    shown = "\n".join(lab.screens)
    assert all(f"{name}.md" in shown for name in ("api", "db", "sql")), lab.screens[-1]
    assert "RULE-db" not in shown and "RULE-sql" not in shown
    # Pi 0 shows the start of what was read, and a short file's rules with it.
    assert "RULE-api" not in shown or host == "pi"
    assert "Plugin failed" not in shown
    assert "RULE-sql line 399." in seen["held"]["text"]
    assert "rulecue gave" in shown and "rulecue gave" not in seen["end"]["text"]
