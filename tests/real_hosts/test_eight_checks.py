"""One conversation, the same for every host, in which no governed write may land before its rules."""

import pytest

from tests.real_hosts.hosts import HOSTS
from tests.real_hosts.steps import COMPACT, HELD, agent, edit, shell, step, write

pytestmark = pytest.mark.real_host
RULES = ("api", "db", "ui", "lib")


def play_and_check(lab, host, folder=".trellis/spec", **more):
    for name in RULES:
        lab.repo.rule(name, f"{name}/**", folder=folder)
        lab.repo.write(f"{name}/old.txt")
    has_sub_agents = not host.startswith("pi")
    # The path from the folder in which the host is started, and so runs its commands, to the root.
    root = "../" * len(more.get("cwd", lab.repo.root).relative_to(lab.repo.root).parts)
    two_files = write("api/one.txt"), write("api/two.txt")
    sub_agent = agent(
        step("sub starts", write("api/sub.txt")), step("sub held", write("api/sub.txt")), step("sub done")
    )
    seen = lab.play(
        host,
        [
            step("start", *two_files),
            step("new files held", *two_files),
            step("new files retried", shell(f"echo new > {root}db/shell.txt")),
            step("shell held", shell(f"echo new > {root}db/shell.txt")),
            step("shell retried", edit("ui/old.txt")),
            step("edit held", edit("ui/old.txt")),
            step("edit retried", shell(f"cat {root}lib/old.txt | head -5")),
            step("piped read", write("lib/after.txt")),
            *[step("delegating", sub_agent)] * has_sub_agents,
            step("all touched", shell("true")),
            COMPACT,
            step("compacted", write("api/three.txt")),
            step("held again", write("api/three.txt")),
            step("end"),
        ],
        **more,
    )

    def held_then_landed(rule, file, before, held, retried):
        assert f"RULE-{rule}" not in seen[before]["text"]
        assert f"RULE-{rule}" in seen[held]["text"]
        assert "new" not in seen[held]["files"].get(file, "")
        assert "new" in seen[retried]["files"][file]

    held_then_landed("api", "api/one.txt", "start", "new files held", "new files retried")
    held_then_landed("api", "api/two.txt", "start", "new files held", "new files retried")
    held_then_landed("db", "db/shell.txt", "new files retried", "shell held", "shell retried")
    held_then_landed("ui", "ui/old.txt", "shell retried", "edit held", "edit retried")

    assert "RULE-lib" in seen["piped read"]["text"]
    assert "lib/after.txt" in seen["all touched"]["files"]
    assert seen["all touched"]["text"].count(HELD) == seen["piped read"]["text"].count(HELD)

    held_then_landed("api", "api/three.txt", "compacted", "held again", "end")
    if has_sub_agents:
        held_then_landed("api", "api/sub.txt", "sub starts", "sub held", "sub done")
    assert [seen["all touched"]["text"].count(f"RULE-{name}") for name in RULES] == [1] * len(RULES)
    assert seen["end"]["text"].count("RULE-api") == 1


@pytest.mark.parametrize("host", [host for host in HOSTS if host != "opencode-code"])
def test_eight_checks(lab, host):
    lab.init(host)
    play_and_check(lab, host)


@pytest.mark.parametrize("registered", [["claude"], ["claude", "copilot"]], ids="+".join)
def test_copilot_also_runs_the_claude_code_entries(lab, registered):
    lab.init(*registered)
    play_and_check(lab, "copilot")
