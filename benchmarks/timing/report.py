"""Prints the results, and holds them against their targets."""

from __future__ import annotations

from benchmarks.timing.series import Series

# By the row's name. In each list, the first is the rulecue under test.
Results = dict[str, list[Series]]


def show(results: Results) -> bool:
    """Whether every answer was right and every target was met."""
    print(f"{'':44}{'starts':>8}{'time':>12}{'memory':>8}  target")
    is_met = True
    for ours, *others in results.values():
        targets = {} if ours.failure else _targets(ours, results)
        is_met = is_met and not ours.failure and all(targets.values())
        verdicts = [f"{target}: {'met' if met else 'MISSED'}" for target, met in targets.items()]
        _line(ours.row.title, ours, "; ".join(verdicts))
        for other in others:
            comparison = "" if ours.failure or other.failure else f"ours takes {ours.over(other):.2f} of this"
            _line(f"  {other.program.name[-40:]}", other, comparison)
    return is_met


def _line(title: str, series: Series, remark: str) -> None:
    if series.failure:
        print(f"{title:44}wrong answer: {series.failure}")
        return
    memory = f"{series.megabytes:.0f} MB" if series.megabytes is not None else ""
    print(f"{title:44}{series.starts:8.2f}{series.seconds * 1000:9.1f} ms{memory:>8}  {remark}".rstrip())


def _targets(ours: Series, results: Results) -> dict[str, bool]:
    row = ours.row
    targets = {}
    if row.most_starts and row.above:
        base = results[row.above][0]
        targets[f"{row.above} + {row.most_starts}"] = not base.failure and ours.starts <= base.starts + row.most_starts
    elif row.most_starts:
        targets[f"{row.most_starts}"] = ours.starts <= row.most_starts
    if row.most_statuses:
        base, status = results[row.above][0], results["git-status"][0]
        is_met = not base.failure and ours.starts <= base.starts + row.most_statuses * status.starts
        targets[f"{row.above} + {row.most_statuses} × git-status"] = is_met
    if row.most_times:
        base = results[row.above][0]
        targets[f"{row.most_times} × {row.above}"] = not base.failure and ours.starts <= row.most_times * base.starts
    if row.most_seconds:
        targets[f"{row.most_seconds} s"] = ours.seconds <= row.most_seconds
    if row.most_megabytes:
        targets[f"{row.most_megabytes} MB"] = ours.megabytes is not None and ours.megabytes < row.most_megabytes
    for other in results[row.name]:
        if other.program.is_peer:
            targets["ahead"] = not other.failure and ours.over(other) < 1
    return targets
