"""The conversations in `tests/data/released`: how they were played, and how a test picks one up where it stopped."""

import contextlib
import json
import sqlite3
import zlib
from pathlib import Path

from tests.support.agents import Agent
from tests.support.faults import patched

DATA = Path(__file__).parents[1] / "data/released"
# The clock's time in all of them.
THEN = 1_700_000_000
# Stands in the data for the project's folder.
ROOT = "/project"


def build_project(repo):
    """The ledgers hold hashes of these rules, so they never change."""
    repo.config(hold=True, max_hold_chars=28000, max_pages=2)
    repo.rule("api", "src/**")
    for name in "abcde":
        repo.rule(name, "big/**", "".join(f"Line {number:03} of rule {name}.\n" for number in range(440)))
    repo.rule("long", "long/**", "## Forbidden\n\n" + "".join(f"- Point {number}.\n" for number in range(3000)))
    repo.write(".github/instructions/lib.instructions.md", "---\napplyTo: lib/**\n---\nRULE-lib.\n")
    # Here a rule fits only in a denial.
    settings = "  hold: true\n  max_total_chars: 100\n  max_spec_chars: 0\n  max_hold_chars: 28000\n"
    repo.write("tight/.trellis/config.yaml", f"spec_injection:\n{settings}")
    repo.rule("wide", "*.ts", "RULE-wide.\n" + "A line.\n" * 1500, folder="tight/.trellis/spec")


def agent_at(repo, host, session, seconds_later=0):
    clock = patched(repo.home.parent, f"import time\ntime.time = lambda: {THEN + seconds_later}.0")
    return Agent(repo, host, session=session, env=clock)


def attempt(agent, path, call=None):
    """Only the event before a write."""
    return agent.send(agent.payload("before", *agent.tool("write", path), call=call))


def displace(agent, call):
    return agent.boundary(tool_calls=[{"tool_use_id": call, "tool_response": "PreToolUse:Write Another hook says no."}])


def request(agent, opening):
    agent.boundary(llm_request={"messages": [{"role": "user", "content": opening}]})


def _seen(agent):
    agent.extra = {"transcript_path": "/one.jsonl"}
    agent.read("src/a.ts")
    agent.boundary()


def _sent(agent):
    agent.send(agent.payload("after", *agent.tool("read", "src/a.ts"), call="first"))


def _held(agent):
    agent.write("src/a.ts")


def _retry(agent):
    agent.write("src/a.ts")
    agent.boundary()


def _struck(agent):
    for _ in range(3):
        agent.write("src/a.ts")


def _streak(agent):
    for _ in range(23):
        attempt(agent, "src/a.ts")
        agent.compact()


def _excused(agent):
    for _ in range(2):
        agent.write("big/x.ts")
        agent.boundary()


def _paged(agent):
    agent.read("long/x.ts")


def _waiting(agent):
    agent.send(agent.payload("after", "Read", {"file_path": "big/x.ts"}, call="first"))


def _replaced(agent):
    attempt(agent, "tight/x.ts", call="first")


def _displaced(agent):
    attempt(agent, "tight/x.ts", call="first")
    displace(agent, "first")
    attempt(agent, "tight/x.ts", call="second")


def _compacted(agent):
    agent.read("src/a.ts")
    agent.compact()


def _opened(agent):
    request(agent, "Go.")
    agent.write("src/a.ts")


def _delegated(agent):
    agent.name = "helper"
    agent.read("src/a.ts")


# By conversation id: its host, and what happened after its first boundary.
CONVERSATIONS = {
    "seen": ("codex", _seen),
    "sent": ("opencode", _sent),
    "held": ("codex", _held),
    "retry": ("codex", _retry),
    "struck": ("codex", _struck),
    "streak": ("opencode", _streak),
    "excused": ("codex", _excused),
    "paged": ("claude", _paged),
    "waiting": ("claude", _waiting),
    "replaced": ("claude", _replaced),
    "displaced": ("claude", _displaced),
    "mid-reply": ("copilot", _held),
    "compacted": ("copilot", _compacted),
    "opened": ("gemini", _opened),
    "delegated": ("claude", _delegated),
}


def play(repo, name):
    """Have `repo.program` write the conversation, and give back its folder."""
    host, steps = CONVERSATIONS[name]
    agent = agent_at(repo, host, name)
    agent.boundary()
    steps(agent)
    return folder_of(repo, name)


def resume(repo, name):
    """Put the conversation into the state folder as the release left it, and give back its agent."""
    folder = folder_of(repo, name)
    folder.mkdir(parents=True)
    for file, content in json.loads((DATA / "flags.json").read_text())[name].items():
        (folder / file).write_text(content)
    with contextlib.closing(sqlite3.connect(folder / "ledger.db")) as db:
        db.executescript(moved((DATA / f"ledgers/{name}.sql").read_text(), ROOT, str(repo.root)))
    host, _ = CONVERSATIONS[name]
    agent = agent_at(repo, host, name)
    # Copilot names a reply by its time, which the first boundary moved on.
    agent.reply += 1
    return agent


def folder_of(repo, name):
    host, _ = CONVERSATIONS[name]
    return repo.state / f"conversations/{host}-{_stored_hash(name)}"


def moved(script, old_root, new_root):
    """A ledger for the same project in another folder. Holds in a row are counted by a hash of the file's path."""
    script = script.replace(_stored_hash(f"{old_root}/src/a.ts"), _stored_hash(f"{new_root}/src/a.ts"))
    script = script.replace(old_root.encode().hex().upper(), new_root.encode().hex().upper())
    return script.replace(old_root, new_root)


def _stored_hash(text):
    """Spelled out here, since it is a part of the stored format."""
    return f"{zlib.crc32(text.encode()):08x}{zlib.crc32(text.encode()[::-1]):08x}"
