"""Shows that a refactoring changed no behaviour, by playing the same seeded events through two rulecue programs.

    python scripts/compare.py OLD/.venv/bin/rulecue .venv/bin/rulecue [--seeds N] [--first SEED]

Each seed is one project and one conversation in every host. After each event the two answers, ledgers and flag files
are compared, and whether an error was logged; after the conversations, the output of the commands.
"""

import argparse
import collections
import json
import os
import random
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path

# The hosts' payloads are those that the tests use.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from comparison import project
from comparison.conversation import Conversation
from comparison.program import SITE_CUSTOMIZE, Program

from tests.support.agents import HOSTS
from tests.support.repo import Repo

STEPS = 60
MAX_SHOWN = 12


class Report:
    """Prints the first difference of each subject in each place, since later ones mostly follow from it."""

    def __init__(self):
        self.differing = set()
        self.counts = collections.Counter()

    def compare(self, place, subject, cause, old, new):
        if old == new or (place, subject) in self.differing:
            return
        self.differing.add((place, subject))
        if len(self.differing) <= MAX_SHOWN:
            print(f"{place}: {subject} differs after {cause[:600]}\n{describe(old, new, subject)}\n", flush=True)


def describe(old, new, path):
    """Where two unequal values first part."""
    if isinstance(old, list) and isinstance(new, list):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            old_value, new_value = old.get(key, "(absent)"), new.get(key, "(absent)")
            if old_value != new_value:
                return describe(old_value, new_value, f"{path}[{key!r}]")
    old_text, new_text = repr(old), repr(new)
    parting = next((at for at, letter in enumerate(old_text) if letter != new_text[at : at + 1]), len(old_text))
    start = max(0, parting - 80)
    return f"  at  {path}\n  old {old_text[start : start + 300]}\n  new {new_text[start : start + 300]}"


class Trial:
    """One seed. Both programs work in the same project, so that paths and their hashes are the same."""

    def __init__(self, seed, folder, old_path, new_path, report):
        self.seed, self.report = seed, report
        self.chance = random.Random(seed)
        self.repo = Repo(folder / "project", folder / "home")
        self.repo.home.mkdir()
        project.build(self.repo, seed, self.chance)

        self.clock = folder / "clock"
        self.clock.write_text(str(int(time.time())))
        (folder / "site").mkdir()
        (folder / "site/sitecustomize.py").write_text(SITE_CUSTOMIZE)
        env = self.repo.env | {"PYTHONPATH": str(folder / "site"), "COMPARE_CLOCK": str(self.clock)}
        self.old = Program(old_path, folder / "old", env)
        self.new = Program(new_path, folder / "new", env)

    def wait(self, seconds):
        self.clock.write_text(str(int(self.clock.read_text()) + seconds))

    def converse(self, host):
        place = f"seed {self.seed}, {host}"
        cwd = self.repo.root / self.chance.choice(["", "", "", "pkg", "web"])
        # These two also run the hooks that are registered for Claude Code.
        entry = self.chance.choice([host, "claude"]) if host in ("copilot", "cursor") else host
        arguments = ["hook", entry, "--lines"]
        with self.old.start(arguments, cwd) as old_hook, self.new.start(arguments, cwd) as new_hook:

            def ask(payload):
                self.wait(1)
                line = json.dumps(payload)
                for hook in (old_hook, new_hook):
                    print(line, file=hook.stdin, flush=True)
                old_answer, new_answer = old_hook.stdout.readline(), new_hook.stdout.readline()
                self.report.compare(place, "answer", line, parsed(old_answer), parsed(new_answer))
                self.report.counts["events"] += 1
                for hook in (old_hook, new_hook):
                    wait_until_idle(hook)
                self.compare_state(place, host, line)
                return old_answer

            conversation = Conversation(self.repo, host, cwd=cwd, chance=self.chance, ask=ask, wait=self.wait)
            for _ in range(STEPS):
                conversation.step()
        for ledger in self.old.ledgers(host).values():
            self.report.counts.update(row["entry"]["kind"] for row in ledger["log"])

    def compare_state(self, place, host, cause):
        self.report.compare(place, "ledger", cause, self.old.ledgers(host), self.new.ledgers(host))
        self.report.compare(place, "flags", cause, self.old.flags(host), self.new.flags(host))
        self.report.compare(place, "logged an error", cause, self.old.take_error(), self.new.take_error())

    def run_commands(self):
        files = self.chance.sample(project.FILES, 3)
        for arguments in (
            ["match", "--bodies", *project.FILES],
            ["explain", files.pop()],
            ["preview", files.pop()],
            ["preview", "--host", self.chance.choice(HOSTS), files.pop()],
            ["preview", "--host", self.chance.choice(HOSTS), self.chance.choice(["big/x.ts", "long/orders.py"])],
            ["check"],
            ["coverage"],
            ["log"],
        ):
            self.run_command([*arguments, "--json"])
            if self.chance.random() < 0.25:
                self.run_command(arguments)
        self.run_command(["log", "--list", "--json"])

    def run_command(self, arguments):
        results = []
        for process in [program.start(arguments, self.repo.root) for program in (self.old, self.new)]:
            stdout, stderr = process.communicate()
            # This is a file's time, which the shared clock does not set.
            stdout = re.sub(r'"updated": [\d.]+', '"updated": 0', stdout)
            results.append({"status": process.returncode, "stdout": parsed(stdout), "stderr": stderr})
        self.report.compare(f"seed {self.seed}", arguments[0], f"rulecue {' '.join(arguments)}", *results)
        self.report.counts["commands"] += 1


def wait_until_idle(hook):
    """A hook confirms a delivery after it has answered. Its answer to an empty event shows that it has finished."""
    print("{}", file=hook.stdin, flush=True)
    hook.stdout.readline()


def parsed(output):
    try:
        return json.loads(output)
    except ValueError:
        return output


def program_path(name):
    if not (found := shutil.which(name)):
        raise argparse.ArgumentTypeError(f"{name} is not a program")
    return os.path.abspath(found)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("old", type=program_path, metavar="OLD_PROGRAM")
    parser.add_argument("new", type=program_path, metavar="NEW_PROGRAM")
    parser.add_argument("--seeds", type=int, default=len(project.SETTINGS), metavar="N", help="how many seeds to play")
    parser.add_argument("--first", type=int, default=0, metavar="SEED", help="the seed to start from")
    options = parser.parse_args()

    report = Report()
    for seed in range(options.first, options.first + options.seeds):
        with tempfile.TemporaryDirectory() as folder:
            trial = Trial(seed, Path(folder).resolve(), options.old, options.new, report)
            for host in HOSTS:
                trial.converse(host)
            trial.run_commands()
    print("Compared:", ", ".join(f"{count} {name}" for name, count in report.counts.most_common()))
    print(f"Differences: {len(report.differing)}")
    return 1 if report.differing else 0


if __name__ == "__main__":
    sys.exit(main())
