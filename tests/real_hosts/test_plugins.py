"""The plugins' bridge to their long-lived child, in Node, with children that misbehave."""

import json
import shutil
import subprocess

import pytest

pytestmark = pytest.mark.real_host
HOST = """
import plugin from "./plugin.mjs";
import { readFileSync } from "node:fs";
const client = { session: { promptAsync: ({ body }) => results.push(body.parts[0].text) } };
const hooks = await plugin.server({ directory: process.cwd(), client });
const children = () => readFileSync("children", "utf8").trim().split("\\n");
const args = { filePath: "src/a.ts" };
const write = (sessionID) => hooks["tool.execute.before"]({ tool: "write", sessionID }, { args })
  .then(() => "ran", (error) => (error.message.includes("RULE-api") ? "held" : error.message));
const results = [];
SCRIPT
console.log(JSON.stringify([results, children().length]));
"""


@pytest.fixture
def play(repo, tmp_path):
    """Runs a script against the OpenCode plugin. Returns its results and how many children were started."""
    repo.rule("api", "src/**")
    repo.run("init", "--host=opencode")
    repo.write("plugin.mjs", (repo.root / ".opencode/plugins/rulecue.js").read_text())

    def play(script, child=f'exec {repo.program} "$@"'):
        program = repo.write("bin/rulecue", f"#!/bin/sh\necho $$ >> {repo.root}/children\n{child}\n")
        program.chmod(0o755)
        repo.write("host.mjs", HOST.replace("SCRIPT", script))
        environment = repo.env | {"PATH": f"{program.parent}:/usr/bin:/bin"}
        # The script never disposes of the plugin, so this also shows that the child does not delay the exit.
        return json.loads(
            subprocess.check_output([shutil.which("node"), "host.mjs"], cwd=repo.root, env=environment, timeout=40)
        )

    return play


def test_one_child_serves_parallel_calls_in_order(play):
    assert play("results.push(...await Promise.all(['a', 'b', 'a', 'c'].map(write)));") == [
        ["held", "held", "ran", "held"],
        1,
    ]


def test_a_child_that_dies_is_started_again(play):
    script = "for (const id of 'abc') { results.push(await write(id)); process.kill(children().at(-1), 'SIGKILL'); }"
    assert play(script) == [["held"] * 3, 3]


def test_a_child_that_hangs_is_given_up_on(play):
    assert play("for (const id of 'abcd') results.push(await write(id));", "exec sleep 100") == [["ran"] * 4, 2]


@pytest.mark.parametrize(
    "child", ["exit 3", "echo not json; exec cat >/dev/null", "while read line; do echo null; done"]
)
def test_a_broken_child_blocks_nothing(play, child):
    assert play("for (const id of 'ab') results.push(await write(id));", child)[0] == ["ran"] * 2


def test_no_hook_throws_on_arguments_of_any_shape(play):
    script = """const event = { type: "message.part.updated" };
    for (const hook of Object.values(hooks))
      for (const value of [undefined, null, {}, { tool: "read", messages: [null], event }])
        await hook(value, value);
      results.push(await write("a"));"""
    assert play(script)[0] == ["held"]


def test_the_first_prompt_of_a_session_is_reported_as_a_start(repo, play):
    script = "for (const sessionID of 'aab') await hooks['chat.message']({ sessionID });"
    play(script, 'while read line; do echo "$line" >> "$HOME/messages"; echo {}; done')
    messages = map(json.loads, (repo.home / "messages").read_text().splitlines())
    assert [(each["event"], each["session"]) for each in messages] == [("start", "a"), ("start", "b")]


def test_the_plugin_sends_back_once_for_a_prompt_and_never_after_an_interrupt(play):
    script = """const [sessionID, emit] = ["a", (type, properties) => hooks.event({ event: { type, properties } })];
    const prompt = (text) => hooks["chat.message"]({ sessionID }, { parts: [{ text }] });
    async function work(ending) {
      await write(sessionID);
      await emit("message.updated", { info: { role: "assistant", sessionID, ...ending } });
      await emit("session.idle", { sessionID });
    }
    await prompt("Go.");
    await work({ error: { name: "MessageAbortedError" } });
    results.push("interrupted");
    await prompt("Go on.");
    for (const _ of "abc") {
      await work({ finish: "stop" });
      await prompt("rulecue checked this turn's change");
    }"""
    always_sends_back = """while read line; do echo '{"denial": "Back."}'; done"""
    assert play(script, always_sends_back)[0] == ["interrupted", "Back."]
