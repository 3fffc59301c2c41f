"""What is timed. A scenario prepares a conversation, and then yields one checked sample after another."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import json
import random
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.timing import programs, projects
from benchmarks.timing.programs import Json, Program, Sample

Samples = Iterator[Sample]
HELD = '"deny"'
GOVERNED, ITS_RULE = "src/mod7/lib/a.ts", "Point 1 of rule 7:"
_serial = itertools.count()


class Bench:
    """One program in one project, with a home of its own."""

    def __init__(self, program: Program, root: Path, homes: Path) -> None:
        self.program = program
        self.root = root
        self._homes = homes
        self.weigh = False
        self.forget()

    def forget(self) -> None:
        """Go on with a new home, so with no index."""
        self.home = Path(tempfile.mkdtemp(dir=self._homes))

    def send(self, host: str, payload: Json) -> Sample:
        return programs.run(self.program.command(host), payload, self.root, self.home, weigh=self.weigh)

    def build_index(self) -> None:
        while "had to wait" in self.send("claude", self.read("README.md")).output:
            pass

    def read(self, path: str, conversation: str = "") -> Json:
        return call("PostToolUse", "Read", {"file_path": str(self.root / path)}, conversation)


def call(event: str, tool: str, arguments: Json, conversation: str = "") -> Json:
    """Unless one is named, it starts a conversation, so a delivery includes making the ledger."""
    number = next(_serial)
    session = conversation or f"conversation {number}"
    ids = {"session_id": session, "tool_use_id": f"call {number}"}
    return {"hook_event_name": event, "tool_name": tool, "tool_input": arguments, **ids}


def boundary(bench: Bench) -> Samples:
    while True:
        yield bench.send("claude", {"hook_event_name": "PostToolBatch", "session_id": "one"}).silent()


def ungoverned(bench: Bench) -> Samples:
    bench.build_index()
    while True:
        yield bench.send("claude", bench.read("docs/a.md", "one")).silent()


def ungoverned_command(bench: Bench) -> Samples:
    bench.build_index()
    while True:
        payload = call("PreToolUse", "Bash", {"command": "git status && cat docs/a.md"}, "one")
        yield bench.send("codex", payload).silent()


def silent_touch(bench: Bench) -> Samples:
    bench.build_index()
    bench.send("claude", bench.read(GOVERNED, "one")).having(ITS_RULE)
    while True:
        yield bench.send("claude", bench.read(GOVERNED, "one")).silent()


def silent_edit(bench: Bench) -> Samples:
    """Once the agent has all that it will get of the rules."""
    arguments = {"file_path": str(bench.root / GOVERNED), "old_string": "oldName", "new_string": "newName"}
    bench.build_index()
    for _ in range(8):
        for event in ("PreToolUse", "PostToolUse"):
            bench.send("claude", call(event, "Edit", arguments, "one"))
        bench.send("claude", {"hook_event_name": "PostToolBatch", "session_id": "one"})
    while True:
        yield bench.send("claude", call("PostToolUse", "Edit", arguments, "one")).silent()


def delivery(bench: Bench) -> Samples:
    bench.build_index()
    while True:
        yield bench.send("claude", bench.read(GOVERNED)).having(ITS_RULE)


def _write_about_one_topic(bench: Bench) -> Json:
    """Return a conversation's first event: a write that uses the identifier of one topic of the searched specs."""
    content = f"{projects.topic_identifier(7, 3)}(order)\n{projects.prose(random.Random(0), 10)}"
    return call("PreToolUse", "Write", {"file_path": str(bench.root / "src/new.py"), "content": content})


def ranked_write(bench: Bench) -> Samples:
    bench.build_index()
    while True:
        yield bench.send("claude", _write_about_one_topic(bench)).having(HELD, "Topic 3 of spec 7")


def cold_ranked_write(bench: Bench) -> Samples:
    """Time the first write, with the further tries that it takes while the index is still being built."""
    while True:
        bench.forget()
        tries = [bench.send("claude", _write_about_one_topic(bench))]
        while "<spec-context" not in tries[-1].having(HELD).output and len(tries) < 50:
            tries.append(bench.send("claude", _write_about_one_topic(bench)))
        yield programs.total(tries).having("Topic 3 of spec 7")


def delivery_among_conversations(bench: Bench) -> Samples:
    bench.send("claude", bench.read(GOVERNED))
    (ledger,) = bench.home.rglob("ledger.db")
    for number in range(2000):
        folder = ledger.parent.with_name(f"claude-{number:016x}")
        folder.mkdir()
        shutil.copy(ledger, folder)
    yield from delivery(bench)


def patch_of_500_files(bench: Bench) -> Samples:
    bench.build_index()
    files = "".join(f"*** Add File: src/mod{number}/new.ts\n+x\n" for number in range(500))
    while True:
        payload = call("PreToolUse", "apply_patch", {"command": f"*** Begin Patch\n{files}*** End Patch"})
        yield bench.send("codex", payload).having(HELD, "<spec-context")


def cold_delivery(bench: Bench) -> Samples:
    while True:
        bench.forget()
        yield bench.send("claude", bench.read(GOVERNED)).having(ITS_RULE)


def cold_write(bench: Bench) -> Samples:
    """To a file of the rule that comes last by its path."""
    arguments = {"file_path": str(bench.root / "src/mod999/a.ts"), "content": "x\n"}
    while True:
        bench.forget()
        yield bench.send("claude", call("PreToolUse", "Write", arguments)).having(HELD, "Point 1 of rule 999:")


def cold_sed(bench: Bench) -> Samples:
    arguments = {"command": "sed -i s/1.0.0/1.0.1/ packages/*/package.json"}
    while True:
        bench.forget()
        yield bench.send("claude", call("PreToolUse", "Bash", arguments)).having(HELD, "Point 1 of rule ")


def checked_edit(bench: Bench) -> Samples:
    bench.build_index()
    line = "value_150 = compute(150)\n"
    arguments = {"file_path": str(bench.root / "src/a.py"), "old_string": line, "new_string": f"{line}banned_7(1)\n"}
    while True:
        yield bench.send("claude", call("PreToolUse", "Edit", arguments)).having(HELD, "<spec-finding", "banned_7(1)")


def _around_a_script(bench: Bench) -> tuple[Sample, Sample]:
    """The script changes one file and adds another."""
    changed, added = bench.root / "src/folder50/file50.py", bench.root / "src/folder99/added.py"
    payload = call("PreToolUse", "Bash", {"command": "python3 gen.py"})
    before = bench.send("claude", payload).silent()
    for file in (changed, added):
        file.write_text("banned_0(1)\n")
    try:
        after = bench.send("claude", payload | {"hook_event_name": "PostToolUse", "tool_response": {"stdout": ""}})
    finally:
        changed.write_text("")
        added.unlink()
    return before, after.having("<spec-finding", changed.name, added.name)


def before_a_script(bench: Bench) -> Samples:
    bench.build_index()
    while True:
        before, _ = _around_a_script(bench)
        yield before


def after_a_script(bench: Bench) -> Samples:
    bench.build_index()
    while True:
        _, after = _around_a_script(bench)
        yield after


def git_status(bench: Bench) -> Samples:
    """Time plain `git status` in the same project, as the measure for the scan after a script."""
    while True:
        yield programs.run(["git", "status", "--porcelain"], {}, bench.root, bench.home)


def plugin_delivery(bench: Bench) -> Samples:
    bench.build_index()
    event = {"event": "after", "cwd": str(bench.root), "tool": "read", "args": {"path": GOVERNED}}
    with programs.keep_running([*bench.program.command("pi"), "--lines"], bench.root, bench.home) as ask:
        while True:
            yield ask(event | {"session": f"conversation {next(_serial)}"}).having(ITS_RULE)


@contextlib.contextmanager
def _resident_server(bench: Bench) -> Iterator[Callable[[Json], Sample]]:
    """Yields a function that gives the server an event."""
    bench.build_index()
    with programs.keep_running([*bench.program.command("claude"), "--resident"], bench.root, bench.home) as ask:

        def request(method: str, parameters: Json) -> Sample:
            return ask({"jsonrpc": "2.0", "id": next(_serial), "method": method, "params": parameters})

        def send(payload: Json) -> Sample:
            # Claude Code sends each field as text.
            arguments = payload | {"cwd": str(bench.root), "tool_input": json.dumps(payload["tool_input"])}
            return request("tools/call", {"name": "event", "arguments": arguments})

        request("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}}).having("serverInfo")
        yield send


def resident_delivery(bench: Bench) -> Samples:
    with _resident_server(bench) as send:
        while True:
            yield send(bench.read(GOVERNED)).having(ITS_RULE)


def resident_ranked_write(bench: Bench) -> Samples:
    with _resident_server(bench) as send:
        while True:
            yield send(_write_about_one_topic(bench)).having(HELD.strip('"'), "Topic 3 of spec 7")


def resident_memory(bench: Bench) -> Samples:
    """Send 5,000 events, with a rule edited now and then, and give how much the worker grew after the first 1,000."""
    rule = bench.root / ".trellis/spec/group0/rule7.md"
    text = rule.read_text()
    with _resident_server(bench) as send:
        sizes = []
        for number in range(5000):
            if number % 500 == 0:
                rule.write_text(f"{text}- Edit {number}.\n")
                send(bench.read(GOVERNED)).having(f"Edit {number}.")
            last = send(bench.read(f"src/mod{number % 10}/lib/file{number}.ts", f"conversation {number // 20}"))
            if number in (999, 4999):
                sizes.append(programs.megabytes_of_descendants())
    rule.write_text(text)
    while True:
        yield dataclasses.replace(last, megabytes=sizes[1] - sizes[0])


def standing_aside(bench: Bench) -> Samples:
    """The command hook, for an event that the server has taken."""
    with _resident_server(bench) as send:
        while True:
            payload = bench.read(GOVERNED)
            send(payload).having(ITS_RULE)
            yield bench.send("claude", payload).silent()
