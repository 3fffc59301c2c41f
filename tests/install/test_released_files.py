"""Projects commit what `init` writes, so what an earlier release wrote is still read, upgraded and removed."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.support.agents import HOSTS, Agent, Answer
from tests.support.registrations import RELEASES, SETTINGS
from tests.support.repo import Repo

# Each plays a host's side of its plugin: a write, the boundary, and the retry.
PLUGIN_HOSTS = {
    ".opencode/plugins/rulecue.js": """
        const hooks = await plugin.server({ directory: process.cwd() });
        const write = () => hooks["tool.execute.before"]({ tool: "write", sessionID }, { args: { filePath: path } })
          .then(() => null, (error) => error.message);
        const messages = [{ info: { sessionID } }];
        const boundary = () => hooks["experimental.chat.messages.transform"]({}, { messages });
    """,
    ".pi/extensions/rulecue.js": """
        const hooks = {};
        plugin({ on: (name, hook) => (hooks[name] = hook) });
        const context = { cwd: process.cwd(), sessionManager: { getSessionId: () => sessionID } };
        const write = async () => (await hooks.tool_call({ toolName: "write", input: { path } }, context))?.reason;
        const boundary = () => hooks.context({}, context);
    """,
}


@pytest.fixture(params=RELEASES)
def files(request):
    return RELEASES[request.param]


@pytest.fixture
def repo(repo, files):
    for path, content in files.items():
        repo.write(path, content)
    repo.rule("api", "src/**")
    return repo


class RegisteredAgent(Agent):
    """Starts the hook as the host would: by the registered line, through a shell."""

    def send(self, payload):
        hooks = json.loads((self.repo.root / SETTINGS[self.host]).read_text())["hooks"]
        # Copilot's payloads do not name their event, and its lines are all the same.
        entry = hooks[payload.get("hook_event_name", "preToolUse")][0]
        (handler,) = entry.get("hooks", [entry])
        line = handler.get("command") or handler["bash"]
        stdout = subprocess.check_output(
            ["sh", "-c", line], input=json.dumps(payload), cwd=self.cwd, env=self.repo.env, text=True
        )
        return self.parse(stdout, payload)


@pytest.mark.parametrize("host", SETTINGS)
def test_the_hook_lines_hold_a_write_and_let_its_retry_run(repo, host):
    agent = RegisteredAgent(repo, host)
    agent.boundary()
    first = agent.write("src/a.ts")
    assert first.held and "RULE-api" in first.text
    agent.boundary()
    assert agent.write("src/a.ts") == Answer()


@pytest.mark.real_host
@pytest.mark.parametrize("files", ["0.2.0"], indirect=True)
@pytest.mark.parametrize("plugin", PLUGIN_HOSTS)
def test_the_plugins_hold_a_write_and_let_its_retry_run(repo, files, plugin):
    repo.write("plugin.mjs", files[plugin])
    start = 'import plugin from "./plugin.mjs";\nconst [sessionID, path] = ["one", "src/a.ts"];'
    steps = "await boundary(); console.log(JSON.stringify([await write(), await boundary(), await write()]));"
    repo.write("host.mjs", start + PLUGIN_HOSTS[plugin] + steps)
    output = subprocess.check_output([shutil.which("node"), "host.mjs"], cwd=repo.root, env=repo.env, timeout=60)
    first, _, retry = json.loads(output)
    assert "RULE-api" in first and retry is None


@pytest.mark.parametrize("host", ["opencode", "pi"])
def test_the_plugins_get_one_line_for_each_line(repo, host):
    agent = Agent(repo, host)
    write = agent.tool("write", "src/a.ts")
    events = [agent.payload("before", *write), agent.payload("boundary"), agent.payload("before", *write)]
    stdin = "".join(json.dumps(event) + "\n" for event in events).encode()
    held, *rest = repo.run("hook", host, "--lines", stdin=stdin, cwd="/").stdout.splitlines()
    assert "RULE-api" in agent.parse(held, events[0]).denial
    assert rest == ["{}", "{}"]


@pytest.mark.parametrize("files", ["0.1.0"], indirect=True)
def test_the_configuration_keeps_its_budget_for_holds_and_its_pages(repo):
    for name in "abcd":
        repo.rule(name, "big/**", "".join(f"Line {number:03} of rule {name}.\n" for number in range(440)))
    assert 25_000 < len(Agent(repo, "codex").write("big/x.ts").text) <= 28_000
    repo.rule("long", "long/**", "## Forbidden\n\n" + "".join(f"- Point {number}.\n" for number in range(5000)))
    agent = Agent(repo, "codex", session="two")
    assert 2 * 9400 < sum(len(agent.write("long/x.ts").text) for _ in range(4)) < 3 * 9400 + 1500


def test_the_launcher_lists_the_rules(repo):
    command = [sys.executable, "-S", ".trellis/scripts/get_context.py", "--mode", "spec", "--file", "src/a.ts"]
    assert subprocess.check_output(command, cwd=repo.root, env=repo.env) == b".trellis/spec/api.md\n"
    listed = json.loads(subprocess.check_output([*command, "--json"], cwd=repo.root, env=repo.env))
    assert listed == {"file": "src/a.ts", "matches": [{"path": ".trellis/spec/api.md", "description": None}]}


def test_init_brings_all_of_it_to_what_a_first_init_writes(repo, files, tmp_path):
    every_host = [f"--host={host}" for host in HOSTS]
    fresh = Repo(tmp_path / "fresh", repo.home)
    fresh.use_trellis()
    fresh.run("init", *every_host)
    output = repo.run("init", *every_host).stdout
    assert output.count("Brought up to date") == len(HOSTS)
    assert "approved stay approved. Approve any new one" in output
    for path in files:
        parse = json.loads if path in SETTINGS.values() else bytes
        assert parse((repo.root / path).read_bytes()) == parse((fresh.root / path).read_bytes())
    assert "Nothing to change" in repo.run("init", *every_host).stdout
    repo.run("uninstall")
    assert [path for path, content in repo.snapshot().items() if content is not None] == [".trellis/spec/api.md"]


def test_init_changes_nothing_that_codex_s_users_approved(repo, files):
    repo.run("init", "--host=codex")
    approved = json.loads(files[SETTINGS["codex"]])["hooks"]
    # On these two, Codex warns of the key and leaves it out of the approval.
    for event in ("PreModelRequest", "PostCompact"):
        approved[event][0]["hooks"][0].pop("additionalContextLimit", None)
    hooks = json.loads((repo.root / SETTINGS["codex"]).read_text())["hooks"]
    assert {event: hooks[event][: len(approved[event])] for event in approved} == approved


def test_uninstall_removes_all_of_it(repo):
    repo.run("uninstall")
    assert [path for path, content in repo.snapshot().items() if content is not None] == [".trellis/spec/api.md"]
