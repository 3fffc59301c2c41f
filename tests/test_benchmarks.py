"""The benchmarks of what the model gets, on small projects whose figures are known."""

import json
import subprocess
import sys
from pathlib import Path

from benchmarks.replay import measures, projects
from tests.commands.samples import TOPICS

SPEC = ".trellis/spec/backend/contracts.md"


def test_the_replay_counts_rules_that_came_whole_before_the_write(repo):
    repo.rule("api", "src/**", "Validate every request body.\n\nAnswer with a problem document.")
    repo.commit()
    for content in ("one", "two"):
        repo.write("src/a.ts", content)
        repo.commit()
    project = projects.load(str(repo.root))

    edits, writes = measures.reads_then_edits(project), measures.unread_writes(project)

    assert (edits["conversations"], edits["holds"], edits["repeated"]) == (2, 1, 0)
    assert (writes["fit"], writes["whole"], writes["late"], writes["held_retries"]) == (2, 2, 0, 0)


def test_choosing_finds_the_topic_of_a_commit_and_tells_what_a_task_missed(repo, tmp_path):
    repo.write(SPEC, TOPICS)
    repo.write(".trellis/spec/backend/off.md", "---\npaths: []\n---\nThis sentence is never sent.\n")
    repo.write("app/pay.py", "def pay(): ...\n")
    repo.commit()
    repo.write(SPEC, TOPICS.replace("entry.", "entry.\nA refund keeps its currency."))
    repo.write("app/pay.py", "def pay():\n    issue_partial_refund(ledger_entry)\n")
    repo.commit()
    rules = [{"spec": SPEC, "line": 8}, {"spec": ".trellis/spec/backend/off.md", "line": 4}]
    steps = [{"write": "app/thumbnails.py", "new": True, "words": "resize_to_bounding_box picture"}]
    head = repo.git("rev-parse", "HEAD").decode().strip()
    task = {"id": "small", "source": "us/shop", "commit": head, "rules": rules, "conversations": [steps]}
    (tmp_path / "tasks.json").write_text(json.dumps({"tasks": [task]}))
    repo.git("clone", "-q", repo.root, tmp_path / "clones/shop")

    arguments = [tmp_path / "tasks.json", tmp_path / "clones", "--dump", tmp_path / "dump", "--jobs", "1"]
    command = [sys.executable, "-m", "benchmarks.choosing", *arguments]
    output = subprocess.check_output(command, cwd=Path(__file__).parents[1], text=True)

    assert [line.split()[2] for line in output.splitlines() if line.startswith("  All")] == ["1/2", "1/1"]
    assert "MISSED .trellis/spec/backend/off.md:4" in (tmp_path / "dump/init/small-1.txt").read_text()
