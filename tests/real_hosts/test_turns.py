"""The end of a turn, in each real host that reports it."""

import json

import pytest

from tests.real_hosts.model import text_of
from tests.real_hosts.steps import agent, prompt, script, shell, step, write

pytestmark = pytest.mark.real_host
SENT_BACK = "rulecue checked this turn's change"
RULE = "A change comes with a note.\n<!-- rulecue: also: notes/*.txt -->"
HOSTS = ["claude", "codex", "gemini", "copilot", "opencode", "opencode-2", "pi", "pi-1"]


def prepare(lab, host, options=()):
    lab.repo.rule("api", "api/**", RULE)
    lab.repo.write("api/old.txt")
    lab.repo.write("notes/old.txt")
    lab.repo.config(hold=False, send_back=True)
    lab.init(host, options=options)
    lab.repo.commit()


def play(lab, host, steps):
    # `opencode run` exits when the turn ends, so OpenCode is run as a server, which a further prompt asks for.
    if host.startswith("opencode"):
        steps = [step("first"), prompt("Go on."), *steps]
    return lab.play(host, steps, settle=8)


def last_request(lab):
    return text_of(json.loads((lab.folder / "result.json").read_text())["requests"][-1])


def sent_back(lab):
    return lab.repo.json("stats")["sent_back"]


@pytest.mark.parametrize(
    ("host", "options"), [*((host, ()) for host in HOSTS), ("claude", ["--resident"]), ("codex", ["--resident"])]
)
def test_a_model_that_leaves_the_rule_unmet_is_sent_back_exactly_once(lab, host, options):
    prepare(lab, host, options)
    steps = [step("start", write("api/a.txt")), step("stops"), step("back", write("api/b.txt")), step("stops again")]
    seen = play(lab, host, steps)
    assert SENT_BACK not in seen["stops"]["text"]
    assert "A change comes with a note.\nThis turn changes api/a.txt." in seen["back"]["text"]
    # Claude Code shows the model one answer twice.
    assert last_request(lab).count(SENT_BACK) == seen["back"]["text"].count(SENT_BACK)
    assert (sent_back(lab)["times"], sent_back(lab)["kept"]) == (1, 1)
    # The log has this only if the second stop reached us too.
    assert lab.repo.json("log")["events"][-1]["kind"] == "kept"


@pytest.mark.parametrize("host", HOSTS)
def test_a_model_that_met_the_rule_is_not(lab, host):
    prepare(lab, host)
    play(lab, host, [step("start", write("api/a.txt")), step("note", write("notes/a.txt")), step("stops")])
    assert SENT_BACK not in last_request(lab) and sent_back(lab)["times"] == 0


@pytest.mark.parametrize("host", HOSTS[:6])
def test_a_sub_agents_write_sends_the_main_agent_back_and_the_fix_is_logged(lab, host):
    prepare(lab, host)
    delegate = agent(step("sub", write("api/a.txt")), step("sub stops"))
    seen = play(lab, host, [step("start", delegate), step("stops"), step("back", write("notes/a.txt")), step("end")])
    assert SENT_BACK in seen["back"]["text"] and SENT_BACK not in seen["stops"]["text"]
    assert (sent_back(lab)["times"], sent_back(lab)["fixed"]) == (1, 1)


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_write_that_comes_after_its_script_has_ended_is_caught(lab, host):
    lab.repo.write("start.sh", "true\n")
    prepare(lab, host)
    steps = [step("start", shell("sh start.sh")), step("stops", write={"api/late.txt": "new\n"}), step("back")]
    assert "This turn changes api/late.txt." in play(lab, host, steps)["back"]["text"]


def test_a_write_that_is_typed_into_codexs_open_shell_is_caught(lab):
    prepare(lab, "codex")
    typing = """const { session_id } = await tools.exec_command({ cmd: "bash", tty: true, yield_time_ms: 300 });
    await tools.write_stdin({ session_id, chars: "echo new > api/typed.txt\\n", yield_time_ms: 1500 });"""
    seen = play(lab, "codex-code", [step("start", script(typing)), step("stops"), step("back")])
    assert "api/typed.txt" in seen["stops"]["files"] and "<spec-finding" not in seen["stops"]["text"]
    assert "This turn changes api/typed.txt." in seen["back"]["text"]
