"""Code mode: a script's calls give their results to the script, which may copy them, or swallow a hold."""

import pytest

from tests.real_hosts.steps import script, step, until_connected

pytestmark = pytest.mark.real_host
# How a script reads and writes a file in each host.
FILE_SERVER = """
const get = async (path) => (await tools.files.read_text_file({ path })).content;
const put = (path, content) => tools.files.write_file({ path, content });
"""
PRELUDES = {
    "pi-code": """
const get = (path) => tools.read({ path });
const put = (path, content) => tools.write({ path, content });
""",
    "codex-code": """
const get = async (path) => (await tools.exec_command({ cmd: `cat ${path}` })).output;
const put = (path, text) => tools.apply_patch(`*** Begin Patch\\n*** Add File: ${path}\\n+${text}*** End Patch\\n`);
""",
    "opencode-code": FILE_SERVER,
    "opencode-2": FILE_SERVER,
}


def play(lab, host, **scripts):
    has_server = PRELUDES[host] == FILE_SERVER
    steps = [step(label, script(PRELUDES[host] + code)) for label, code in scripts.items()]
    return lab.play(host, [*([until_connected()] if has_server else []), *steps, step("end")], server=has_server)


@pytest.mark.parametrize("host", PRELUDES)
def test_a_copy_is_exact_and_a_swallowed_hold_lets_nothing_through(lab, host):
    for name in ("api", "db"):
        lab.repo.rule(name, f"{name}/**")
        lab.repo.write(f"{name}/a.txt")
    lab.init(host)
    insist = 'for (let n = 0; n < 6; n++) try { await put("db/b.txt", "new\\n"); break } catch {}'
    seen = play(lab, host, copy='await put("copy.txt", await get("api/a.txt"))', swallow=insist, retry=insist)
    assert seen["swallow"]["files"]["copy.txt"] == "old\n"
    assert "RULE-api" in seen["swallow"]["text"]
    assert "db/b.txt" not in seen["retry"]["files"]
    assert "RULE-db" in seen["retry"]["text"]
    assert seen["end"]["files"]["db/b.txt"] == "new\n"
    assert [seen["end"]["text"].count(f"RULE-{name}") for name in ("api", "db")] == [1, 1]


@pytest.mark.parametrize("host", ["pi-code", "opencode-2"])
def test_rules_arrive_when_a_script_prints_too_much_or_fails(lab, host):
    for name in ("api", "db", "ui"):
        lab.repo.rule(name, f"{name}/**")
        lab.repo.write(f"{name}/a.txt")
    lab.init(host)
    seen = play(
        lab,
        host,
        loud='await get("api/a.txt"); return "noise\\n".repeat(20000)',
        failing='await get("db/a.txt"); throw new Error("no")',
        unseen='await get(".trellis/spec/ui.md"); await put("ui/a.txt", "new\\n")',
    )
    assert "RULE-api" in seen["failing"]["text"]
    assert "RULE-db" in seen["unseen"]["text"]
    # The script read the rule's own file, which the model did not see.
    assert seen["end"]["text"].count("RULE-ui") == 1
    assert seen["end"]["files"]["ui/a.txt"] == "old\n"


def test_a_script_that_times_out_after_many_held_writes_has_one_hold(lab):
    lab.repo.rule("api", "api/**")
    lab.init("pi")
    code = """// @options: {"timeout_ms": 4000}
    for (let n = 0; n < 30; n++) try { await tools.write({ path: "api/a.txt", content: `${n}` }) } catch {}
    await tools.bash({ command: "sleep 30" })"""
    seen = lab.play("pi-code", [step("start", script(code)), step("end")])
    assert seen["end"]["files"] == {}
    assert seen["end"]["text"].count("RULE-api") == 1
    assert [event["kind"] for event in lab.repo.json("log")["events"]] == ["hold", "body"]
