"""Faults and limits, with real processes. The host is never blocked for good, and no rule is lost."""

import contextlib
import ctypes
import json
import os
import random
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest

from rulecue import pruning, state
from tests.support.agents import Agent, Answer, parse, patch

POINTER = Answer("<spec-index>\n- .trellis/spec/api.md\n</spec-index>")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and devices")


@pytest.fixture
def repo(repo):
    repo.rule("api", "src/**")
    return repo


@pytest.fixture
def codex(repo):
    return Agent(repo, "codex")


def writing(agent, path="src/a.ts"):
    return json.dumps(agent.payload("before", *agent.tool("write", path))).encode()


def start(agent, **options):
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": agent.repo.env} | options
    return subprocess.Popen([agent.repo.program, "hook", agent.host], cwd=agent.repo.root, **options)


def run(agent, payload=None, **options):
    return parse(agent.repo.run("hook", agent.host, stdin=payload or writing(agent), **options).stdout)


def patched(tmp_path, code):
    """An environment in which every Python process runs `code` first."""
    (tmp_path / "patch").mkdir(exist_ok=True)
    (tmp_path / "patch/sitecustomize.py").write_text(code)
    return {"PYTHONPATH": str(tmp_path / "patch"), "PYTHONDONTWRITEBYTECODE": "1"}


def obey_permissions():
    """Root may read and write anything, unless it gives up these two capabilities."""
    for capability in (1, 2):
        ctypes.CDLL(None).prctl(24, capability, 0, 0, 0)


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (700 << 20, 700 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def ledger_of(repo):
    return next(repo.state.glob("conversations/*/ledger.db"))


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_32_hooks_at_once_give_one_delivery(repo, host):
    agent = Agent(repo, host)
    with contextlib.ExitStack() as stack:
        processes = [stack.enter_context(start(agent)) for _ in range(32)]
        for number, process in enumerate(processes):
            process.stdin.write(json.dumps(agent.payload("after", *agent.tool("read", f"src/{number}.ts"))).encode())
        for process in processes:
            process.stdin.close()
        answers = [parse(process.stdout.read().decode()) for process in processes]
    assert ["RULE-api" in answer.text for answer in answers if answer.text] == [True]


def test_a_stalled_holder_of_the_ledger_stalls_no_one_and_loses_no_reset(repo, codex):
    assert codex.write("src/a.ts").held
    with contextlib.closing(sqlite3.connect(ledger_of(repo), isolation_level=None)) as stalled:
        stalled.execute("BEGIN EXCLUSIVE")
        assert Agent(repo, "codex", session="other").write("src/a.ts").held
        assert Agent(repo, "codex", name="child").write("src/a.ts") == POINTER
        codex.compact()
    assert codex.write("src/a.ts").held


KILL_AT_STEP = """
import os, sys
left = int(os.environ["STEP"])
def trace(frame, event, argument):
    global left
    if not frame.f_code.co_filename.endswith(("ledger.py", "exchange.py", "hook.py", "state.py", "cache.py")):
        return None
    left -= 1
    if left == 0:
        os.kill(os.getpid(), 9)
    return trace
sys.settrace(trace)
"""


def test_after_a_kill_at_any_point_the_rule_comes_again(repo, tmp_path):
    environment = repo.env | patched(tmp_path, KILL_AT_STEP)
    chance, step, outcomes = random.Random(0), 0, set()
    while (True, False) not in outcomes:
        step += chance.randint(1, 25)
        agent = Agent(repo, "codex", session=str(step))
        with start(agent, env=environment | {"STEP": str(step)}) as process:
            printed = b"RULE-api" in process.communicate(writing(agent))[0]
        outcomes.add((printed, process.returncode == -signal.SIGKILL))
        again = agent.write("src/a.ts")
        assert printed or "RULE-api" in again.text
        assert not again.held or not agent.write("src/a.ts").held
    assert (False, True) in outcomes and (True, True) in outcomes


@linux_only
@pytest.mark.parametrize("stdout", ["closed", "broken", "full", "never read"])
def test_when_the_output_cannot_be_written_the_rule_comes_again(repo, codex, stdout):
    repo.config(max_total_chars=0, max_spec_chars=0)
    repo.rule("api", "src/**", "A line.\n" * 30_000)
    with open("/dev/full", "wb") as full:
        options = {"closed": {"preexec_fn": lambda: os.close(1)}, "full": {"stdout": full}}.get(stdout, {})
        with start(codex, **options) as process:
            if stdout == "broken":
                process.stdout.close()
            process.stdin.write(writing(codex))
            process.stdin.close()
            assert process.wait(30) == 0
    assert codex.write("src/a.ts").text.count("A line.") == 30_000


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"junk" * 999,
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"receipts", b'rec"ipts').replace(b"RULE", b"ROLE"),
    ],
)
def test_a_corrupt_ledger_index_or_text_heals(repo, codex, damage):
    codex.write("src/a.ts")
    for file in repo.state.rglob("*"):
        if file.is_file():
            file.write_bytes(damage(file.read_bytes()))
    answer = codex.write("src/a.ts")
    assert "RULE-api" in answer.text and "damaged" in answer.notice
    assert codex.write("src/a.ts") == Answer()


@linux_only
@pytest.mark.parametrize("used_before", [False, True])
@pytest.mark.parametrize("fault", ["read-only", "full"])
def test_unusable_state_gives_pointers_and_no_holds(repo, codex, fault, used_before):
    if used_before:
        Agent(repo, "codex", name="child").write("src/a.ts")
    paths = [repo.home, *repo.home.rglob("*")]
    for path in paths if fault == "read-only" else ():
        path.chmod(0o500)
    limit = obey_permissions if fault == "read-only" else lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    assert [run(codex, preexec_fn=limit) for _ in range(2)] == [POINTER] * 2
    starting = json.dumps(codex.payload("reset", hook_event_name="SessionStart", source="startup")).encode()
    assert "cannot be written" in run(codex, starting, preexec_fn=limit).notice
    for path in paths:
        path.chmod(0o700)
    assert codex.write("src/a.ts").held


@pytest.mark.parametrize("jump", [10**8, -(10**8)])
def test_the_clock_jumps(repo, codex, tmp_path, jump):
    codex.boundary()
    assert codex.write("src/a.ts").held
    codex.env = patched(tmp_path, f"import time\nreal = time.time\ntime.time = lambda: real() + {jump}")
    assert codex.write("src/b.ts").held
    codex.boundary()
    retry = codex.write("src/a.ts")
    assert not retry.held and "<spec-ticket" in retry.context
    assert codex.write("src/b.ts") == Answer()


@linux_only
def test_odd_files_among_the_rules_are_reported_and_harm_no_other(repo, codex):
    folder = repo.root / ".trellis/spec"
    os.mkfifo(folder / "fifo.md")
    for name, target in (("loop.md", "loop.md"), ("circle", "."), ("top", "/"), ("zero.md", "/dev/zero")):
        (folder / name).symlink_to(target)
    repo.rule("locked", "src/**").chmod(0)
    answer = run(codex, preexec_fn=obey_permissions)
    assert answer.text.count("RULE-") == answer.text.count("RULE-api") == 1
    assert all(f"spec/{name}.md:1:" in answer.notice for name in ("fifo", "loop", "zero", "locked"))
    (folder / "locked.md").chmod(0o644)
    assert "RULE-locked" in codex.write("src/a.ts").text


@linux_only
@pytest.mark.parametrize(
    "env", [{}, {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}], ids=["utf-8", "ascii"]
)
def test_odd_file_names_and_locales(repo, env):
    repo.rule("规则", "说明/**", "不要这样。", description="说明")
    repo.rule(os.fsdecode(b"odd\xff\nname"), "odd/**", "RULE-odd.")
    repo.write(os.fsdecode(b"odd/\xfe\n.ts"))
    repo.write("说明/读我.md")
    agent = Agent(repo, "codex", env=env)
    text = agent.write("说明/读我.md").context
    assert 'file="说明/读我.md" spec=".trellis/spec/规则.md"' in text and "不要这样。" in text
    text = agent.shell("cat odd/*").context
    assert "RULE-odd" in text and text.encode()
    for command in (
        ["check"],
        ["coverage"],
        ["coverage", "--html"],
        ["log"],
        ["explain", "odd/a"],
        ["preview", "说明/a"],
    ):
        repo.run(*command, env=env)
    assert repo.matches("说明/a", env=env) == [".trellis/spec/规则.md"]


def test_windows_style_paths(repo):
    def read(path):
        return Agent(repo, session=path).call("Read", {"file_path": path}).context

    assert 'file="src/deep/a.ts"' in read("src\\deep\\a.ts")
    assert "RULE-api" in read(f"{repo.root}\\src\\a.ts")
    repo.rule("all", "**")
    assert read("C:\\Users\\me\\src\\a.ts") == ""


@linux_only
def test_a_rule_over_2_mib_is_only_named(repo, codex):
    repo.rule("huge", "big/**", "规则\n" * 9_000_000, description="Huge")
    answer = run(codex, writing(codex, "big/a.ts"), preexec_fn=capped)
    assert (answer.context, answer.held) == ("<spec-index>\n- .trellis/spec/huge.md — Huge\n</spec-index>", False)
    assert "over 2 MiB" in answer.notice
    assert codex.write("big/a.ts") == Answer()


@linux_only
@pytest.mark.parametrize(
    "line", ["- a\n", "# a\n", "| a |\n|-|\n", "word ", "`", "<!--\n", "a.ts\n\n", "<  "], ids=repr
)
def test_a_rule_just_under_2_mib_is_paged_whatever_is_in_it(repo, codex, line):
    repo.rule("big", "big/**", "Start.\n\n" + line * (2_090_000 // len(line)))
    answer = run(codex, writing(codex, "big/a.ts"), preexec_fn=capped)
    assert answer.held and "Cut to fit" in answer.context


@linux_only
def test_a_payload_is_read_up_to_64_mib(repo, codex):
    def sized(megabytes):
        command = patch("src/a.ts").replace("+x", "+" + "x" * (megabytes << 20))
        return json.dumps(codex.payload("before", "apply_patch", {"command": command})).encode()

    refused = repo.run("hook", "codex", stdin=sized(65), preexec_fn=capped)
    assert refused.stdout == "" and "over 64 MiB" in refused.stderr
    assert run(codex, sized(63), preexec_fn=capped).held


def test_past_the_deadline_the_call_goes_on_and_the_rule_stays_owed(repo, codex, tmp_path):
    hang = "import sqlite3, time\nreal = sqlite3.connect\nsqlite3.connect = lambda *a, **k: time.sleep(100)"
    assert run(codex, env=patched(tmp_path, hang)) == Answer()
    assert "over 5 s" in repo.errors()
    assert codex.write("src/a.ts").held


def test_an_index_too_big_for_one_event_is_built_over_several(repo, codex, tmp_path):
    for number in range(30):
        repo.rule(f"r{number:02}", f"dir{number}/**")
    time.sleep(0.05)
    # Each look at the clock finds it a third of a second later.
    codex.env = patched(
        tmp_path, "import itertools, time\nticks = itertools.count()\ntime.monotonic = lambda: next(ticks) / 3"
    )
    answers = [codex.write("dir29/a.ts") for _ in range(5)]
    assert [answer.held for answer in answers] == [False, False, False, False, True]
    assert "had to wait" in answers[0].notice


def test_an_edit_is_seen_by_the_next_event_which_reads_no_other_rule(repo, codex, tmp_path):
    for number in range(5):
        repo.rule(f"r{number}", f"dir{number}/**")
    time.sleep(0.05)
    codex.write("src/a.ts")
    before = (repo.root / ".trellis/spec/r3.md").stat()
    os.utime(repo.rule("r3", "dirX/**"), ns=(before.st_atime_ns, before.st_mtime_ns))
    spy = "import sys\nsys.addaudithook(lambda event, args: event == 'open' and print(args[0], file=sys.stderr))"
    done = repo.run("hook", "codex", stdin=writing(codex, "dirX/a.ts"), env=patched(tmp_path, spy))
    assert "RULE-r3" in done.stdout
    assert {Path(line).name for line in done.stderr.split("\n") if line.endswith(".md")} == {"r3.md"}
    repo.rule("deep/new", "dirX/**")
    assert "RULE-deep/new" in codex.write("dirX/a.ts").text


def test_the_warm_path_imports_little(repo):
    def imported(*arguments, stdin=b""):
        environment = repo.env | {"PYTHONPROFILEIMPORTTIME": "1"}
        done = subprocess.run(arguments, input=stdin, cwd=repo.root, env=environment, capture_output=True, check=True)
        return {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}

    def beyond(allowed, payload):
        ours = imported(repo.program, "hook", "claude", stdin=json.dumps(payload).encode())
        return {
            name
            for name in ours - imported(sys.executable, "-c", f"import {allowed}")
            if not name.startswith("rulecue")
        }

    agent, always = Agent(repo), "__future__, encodings.utf_8_sig, json, re, zlib"
    repo.config(hold=True)
    time.sleep(0.05)
    agent.boundary()
    agent.read("README.md")
    assert beyond(always, agent.payload("boundary")) == set()
    assert beyond(always, agent.payload("after", *agent.tool("read", "README.md"))) == set()
    assert beyond(always, agent.payload("after", *agent.tool("shell", "cd docs && cat a.md | wc"))) == set()
    assert beyond(always + ", sqlite3", agent.payload("before", *agent.tool("write", "src/a.ts"))) == set()


def test_pruning_deletes_only_our_own_old_files(repo, codex, tmp_path):
    codex.write("src/a.ts")
    old = ledger_of(repo).parent
    precious = tmp_path / "precious"
    precious.mkdir()
    (repo.state / "conversations/codex-0000000000000000").symlink_to(precious)
    kept = [
        precious / "ledger.db",
        repo.state / "texts/notes.txt",
        repo.state / "conversations/mine",
        repo.state.parent / "theirs.jsonl",
    ]
    for file in kept:
        file.write_text("mine")
    for path in [*repo.home.rglob("*"), precious, *kept]:
        os.utime(path, (time.time() - pruning.KEEP_SECONDS - 60,) * 2, follow_symlinks=False)
    assert Agent(repo, "codex", session="new").write("src/a.ts").held
    assert not old.exists()
    assert all(file.exists() for file in kept)
    assert Agent(repo, "codex", session="new").write("src/a.ts") == Answer()


def stored_ledger(repo, version):
    folder = repo.state / "conversations" / "codex-7a6c86f1972eea39"
    assert folder.name == f"codex-{state.short_hash('one')}"
    folder.mkdir(parents=True)
    script = (Path(__file__).parent / "data/ledger-v1.sql").read_text().replace("/project", str(repo.root))
    with contextlib.closing(sqlite3.connect(folder / "ledger.db")) as db:
        db.executescript(
            f"{script} PRAGMA user_version = {version}; UPDATE conversation SET root = CAST(root AS BLOB);"
        )
    return folder / "ledger.db"


def test_a_ledger_of_version_1_opens_whole(repo, codex):
    repo.config(refresh_window_seconds=0)
    stored_ledger(repo, 1)
    assert codex.write("src/a.ts") == Answer()
    assert [event["kind"] for event in repo.json("log")["events"]] == ["hold", "body"]


def test_a_ledger_from_a_later_release_is_left_as_it_is(repo, codex):
    file = stored_ledger(repo, 99)
    before = file.read_bytes()
    codex.compact()
    assert codex.write("src/a.ts") == POINTER
    assert file.read_bytes() == before
