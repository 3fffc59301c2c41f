"""Measures how much of what a change needs reaches the model in a Trellis project, and at what cost.

    python -m benchmarks.choosing TASKS CLONES [--work DIR] [--scoped-by PROGRAM] [--only NAME] [--dump DIR]

TASKS is a JSON file of tasks, each with the lines of the specs that it must follow and with recorded solutions.
CLONES is a folder with a git repository in each subfolder. docs/benchmarks.md describes both measures.
"""

from __future__ import annotations

import argparse
import dataclasses
import itertools
import json
import statistics
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.choosing import cases, checkouts, conversation
from benchmarks.choosing.cases import COMMITS, TASKS, Case
from benchmarks.choosing.conversation import Result

# The published figures are for the history up to these commits. Any other repository is read from its HEAD.
_REVISIONS = {
    "ProductFlow": "3223b61",
    "Software_Teamwork": "50352762",
    "aio-coding-hub": "64f2c6a0fc",
    "audio-engine-core": "8eb85d188c",
    "BareAgent": "1dfd1057d3",
}
_LATEST_COMMITS = 20
_INIT, _SCOPED = "init", "scoped"
_TITLES = {TASKS: "Rules that tasks need", COMMITS: "Topics of commits"}


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", type=Path, metavar="TASKS")
    parser.add_argument("clones", type=Path, metavar="CLONES")
    parser.add_argument("--work", type=Path, metavar="DIR", help="keep the prepared cases here for later runs")
    parser.add_argument("--scoped-by", metavar="PROGRAM", help="also measure after this rulecue's `scope --write`")
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="NAME",
        help="only the cases with this in their SETUP/MEASURE/REPOSITORY/CASE; if repeated, all must be there",
    )
    parser.add_argument("--dump", type=Path, metavar="DIR", help="write each conversation here, with what it missed")
    parser.add_argument("--jobs", type=int, metavar="N", help="how many processes to use (default: one for each core)")
    return parser.parse_args()


def _clones(folder: Path) -> dict[str, Path]:
    """Find each clone by its name. Its folder may be called `NAME` or `OWNER+NAME`, and may have it in `repo`."""
    found = {}
    for each in sorted(folder.resolve().iterdir()):
        for clone in (each / "repo", each):
            if (clone / "HEAD").is_file() or (clone / ".git").exists():
                found[each.name.rpartition("+")[2]] = clone
    return found


def _cases(tasks: list[dict], repository: str, clone: Path, work: Path) -> list[Case]:
    """Return a repository's cases. Finding them in its history is slow, so they are kept in the work folder."""
    kept = work / f"{repository}.json"
    if not kept.exists():
        own_tasks = [task for task in tasks if task["source"].endswith(f"/{repository}")]
        found = [case for task in own_tasks for case in cases.from_task(task, repository, clone)]
        commits = cases.from_history(repository, clone, _REVISIONS.get(repository, "HEAD"))
        found += itertools.islice(commits, _LATEST_COMMITS)
        kept.write_text(json.dumps([dataclasses.asdict(case) for case in found]), "utf-8")
    return [Case(**fields) for fields in json.loads(kept.read_bytes())]


def _play_at_one_commit(group: list[Case], root: Path, clone: Path, scoped_by: str | None, config: str) -> list[Result]:
    checkouts.prepare(root, clone, group[0].commit, scoped_by)
    checkouts.configure(root, config)
    return [conversation.play(case, root) for case in group]


def _row(label: str, results: list[Result]) -> str:
    needed = sum(len(result.case.needed) for result in results)
    came = needed - sum(len(result.missed) for result in results)
    characters = [result.characters for result in results]
    holds = [result.holds for result in results]
    return (
        f"{label:32}{len(results):>6}{f'{came}/{needed}':>9}{came / needed:>5.0%}"
        f"{statistics.mean(characters):>12,.0f}{max(characters):>9,}{statistics.mean(holds):>7.2f}{max(holds):>6}"
    )


def _report(setup: str, results: list[Result], dump: Path | None) -> None:
    for measure, title in _TITLES.items():
        measured = [result for result in results if result.case.measure == measure]
        if not measured:
            continue
        print(f"\n{f'{title} ({setup})':32}{'Cases':>6}{'Came':>14}{'Characters':>12}{'worst':>9}  Holds worst")
        for repository in dict.fromkeys(result.case.repository for result in measured):
            print(_row(f"  {repository}", [result for result in measured if result.case.repository == repository]))
        print(_row("  All", measured), flush=True)
    if dump:
        (dump / setup).mkdir(parents=True, exist_ok=True)
        for result in results:
            (dump / setup / f"{result.case.name}.txt").write_text(result.transcript(), "utf-8")


def _measure(arguments: argparse.Namespace, work: Path) -> None:
    checkouts.isolate(work)
    config = checkouts.config_from_init()
    clones = _clones(arguments.clones)
    tasks = json.loads(arguments.tasks.read_bytes())["tasks"]
    all_cases = [case for name, clone in clones.items() for case in _cases(tasks, name, clone, work)]
    setups = {_INIT: None}
    if arguments.scoped_by:
        setups[_SCOPED] = arguments.scoped_by
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for setup, scoped_by in setups.items():
            groups: dict[Path, list[Case]] = {}
            for case in all_cases:
                full_name = f"{setup}/{case.measure}/{case.repository}/{case.name}".lower()
                if all(part.lower() in full_name for part in arguments.only):
                    groups.setdefault(work / setup / f"{case.repository}-{case.commit[:8]}", []).append(case)
            futures = [
                pool.submit(_play_at_one_commit, group, root, clones[group[0].repository], scoped_by, config)
                for root, group in groups.items()
            ]
            _report(setup, [result for future in futures for result in future.result()], arguments.dump)


def main() -> None:
    arguments = _arguments()
    with tempfile.TemporaryDirectory() as scratch:
        _measure(arguments, (arguments.work or Path(scratch)).resolve())


if __name__ == "__main__":
    main()
