"""Judges a change. The hook, `check --diff`, `replay`, `preview` and a rule's examples all come through `judge`."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from operator import attrgetter

from rulecue.checks.matcher import Matcher
from rulecue.checks.model import Ban, BanState, CheckedFile, Finding, Verdict, line_checksum
from rulecue.checks.versions import FileVersion, MatchedLine

Versions = Mapping[str, FileVersion]
# For each frozen file that the default branch has, the versions of it that count as unchanged.
Shipped = Mapping[str, Sequence[FileVersion]]

# What a line must share with an earlier one to be taken for it, the surest sign first: it is unchanged in its place,
# it has moved, or it was edited in its place.
_SIGNS_OF_AN_OLD_LINE = (
    attrgetter("above", "checksum", "below"),
    attrgetter("above", "checksum"),
    attrgetter("checksum", "below"),
    attrgetter("checksum"),
    attrgetter("above", "below"),
    attrgetter("above"),
    attrgetter("below"),
)


def judge(
    before: Versions, after: Versions, checked: Mapping[str, CheckedFile], shipped: Shipped, matcher: Matcher
) -> Verdict:
    """Return what the checks find in a change from one set of files to another.

    Both sets have each file in `checked`, and may have others that were deleted. A file that is known to have been
    renamed has the same earlier version under both of its names.
    """
    findings: list[Finding] = []
    states = {}
    departed = _lines_of_deleted_files(before, after)
    # Each ban has a count of its own, since one line may match several.
    departed_by_ban: dict[str, Counter[int]] = defaultdict(departed.copy)
    for file, target in checked.items():
        old, new = before[file], after[file]
        for ban in target.bans:
            if ban.is_frozen:
                found, state = _judge_frozen(ban, target, old, new, shipped.get(file, ()))
            else:
                moved_in = Counter[int]() if old.exists else departed_by_ban[ban.id]
                found, state = _judge_forbid(ban, target, old, new, moved_in, matcher)
            findings += found
            states[file, ban.id] = state
    return Verdict(findings, list(checked), states)


def _lines_of_deleted_files(before: Versions, after: Versions) -> Counter[int]:
    """Count the lines that may come back in a new file, since a move often looks like a deletion and an addition."""
    lines = Counter[int]()
    if not all(version.exists for version in before.values()):
        renamed = {before[file] for file, version in after.items() if version.exists}
        for file, version in after.items():
            if not version.exists and before[file] not in renamed:
                lines.update(before[file].line_checksums())
    return lines


def _judge_forbid(
    ban: Ban, target: CheckedFile, old: FileVersion, new: FileVersion, moved_in: Counter[int], matcher: Matcher
) -> tuple[list[Finding], BanState]:
    """Give a finding for each matching line more than there were. Waived lines are counted apart."""
    matched = new.matched_lines(ban, target.path, matcher)
    if matched is None:
        return [], BanState(None)
    is_whole = new.checksum is not None
    caught = [line for line in matched if not line.is_waived]
    state = BanState(len(caught) if is_whole else None)
    earlier = old.matched_lines(ban, target.path, matcher) if matched else None
    if earlier is None:
        return [], state

    caught_before = [line for line in earlier if not line.is_waived]
    findings = [
        Finding(ban, target.file, target.path, line.number if is_whole else 0, line.checksum, len(caught_before))
        for line in _added_lines(caught_before, caught, moved_in)
    ]
    waived_before, waived = ([line for line in lines if line.is_waived] for lines in (earlier, matched))
    return findings, state.replace(new_waivers=len(_added_lines(waived_before, waived, moved_in)))


def _added_lines(old: list[MatchedLine], new: list[MatchedLine], moved_in: Counter[int]) -> list[MatchedLine]:
    """Pair each old line with a new one, and return the new lines that are left over.

    A line that is counted in `moved_in` is left out too, and is taken off that count.
    """
    if len(new) <= len(old):
        return []
    for sign in _SIGNS_OF_AN_OLD_LINE:
        if not old:
            break
        unpaired: dict[object, list[MatchedLine]] = {}
        for line in old:
            unpaired.setdefault(sign(line), []).append(line)
        left_over = []
        for line in new:
            if alike := unpaired.get(sign(line)):
                alike.pop()
            else:
                left_over.append(line)
        old, new = [line for alike in unpaired.values() for line in alike], left_over
    added = []
    for line in new[len(old) :]:
        moved_in[line.checksum] -= 1
        if moved_in[line.checksum] < 0:
            added.append(line)
    return added


def _judge_frozen(
    ban: Ban, target: CheckedFile, old: FileVersion, new: FileVersion, shipped: Sequence[FileVersion]
) -> tuple[list[Finding], BanState]:
    """Give a finding if the change leaves a file other than the default branch has it."""

    def is_as_shipped(version: FileVersion) -> bool:
        return any(map(version.is_same_as, shipped))

    def finding(happens: str, line: int = 1) -> list[Finding]:
        # One checksum for all, so that a "may change" which came true is not reported again.
        return [Finding(ban, target.file, target.path, line, line_checksum("changed"), happens=happens)]

    if not shipped or is_as_shipped(new):
        return [], BanState(0)
    if new.checksum is None:
        # A call with unknown text may be putting back a file that already differs. The next event will tell.
        is_suspect = bool(new.text) or is_as_shipped(old)
        return finding("may change") if is_suspect else [], BanState(None)
    if new.is_same_as(old) or old.checksum is None:
        return [], BanState(1)
    if not new.exists:
        return finding("moves or deletes"), BanState(1)
    return finding("changes", _first_difference(old.lines or shipped[0].lines, new.lines)), BanState(1)


def _first_difference(old: list[str], new: list[str]) -> int:
    for number, (was, now) in enumerate(zip(old, new, strict=False), 1):
        if was != now:
            return number
    return max(1, min(len(old) + 1, len(new)))
