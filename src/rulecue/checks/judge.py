"""Judges a change. The hook, `check --diff`, `replay`, `preview` and a rule's examples all come through `judge`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter

from rulecue.checks.matcher import Matcher
from rulecue.checks.model import (
    ALSO,
    FORBID,
    FROZEN,
    REQUIRE,
    Ban,
    BanState,
    CheckedFile,
    Finding,
    Verdict,
    line_checksum,
)
from rulecue.checks.versions import FileVersion, MatchedLine

Versions = Mapping[str, FileVersion]
# For the files of `needing_shipped` that the default branch has, the versions that count as unchanged.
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
    before: Versions,
    after: Versions,
    checked: Mapping[str, CheckedFile],
    shipped: Shipped,
    matcher: Matcher,
    is_met_elsewhere: Callable[[Ban], bool] = lambda ban: False,
) -> Verdict:
    """Return what the checks find in a change from one set of files to another.

    Both sets have each file in `checked`, and may have others that were deleted. A file that is known to have been
    renamed has the same earlier version under both of its names. `is_met_elsewhere` says whether a file outside the
    change meets an `also`.
    """
    findings: list[Finding] = []
    states = {}
    before = _with_moves(before, after)
    surviving = {before[file] for file, version in after.items() if version.exists}
    # A stored version is read anew for each name of a renamed file, so only its checksum shows the rename.
    kept_checksums = {version.checksum for version in surviving}
    met = _met_bans(before, after, checked, is_met_elsewhere)
    departed = _lines_of_deleted_files(before, after, surviving)
    # Each ban has a count of its own, since one line may match several.
    departed_by_ban: dict[str, Counter[int]] = defaultdict(departed.copy)
    for file, target in checked.items():
        old, new, on_default_branch = before[file], after[file], shipped.get(file, ())
        for ban in target.bans:
            if ban.kind == FROZEN:
                found, state = _judge_frozen(ban, target, old, new, on_default_branch)
            elif ban.kind == REQUIRE:
                found, state = _judge_require(ban, target, old, new, on_default_branch, matcher)
            elif ban.kind == FORBID:
                moved_in = Counter[int]() if old.exists else departed_by_ban[ban.id]
                found, state = _judge_forbid(ban, target, old, new, moved_in, matcher)
            elif ban.id in met or ban.is_met_by(target.path) or (old.checksum in kept_checksums and not new.exists):
                found, state = [], BanState(0)
            else:
                found, state = _judge_also(ban, target, old, new, on_default_branch)
            findings += found
            states[file, ban.id] = state
    return Verdict(findings, list(checked), states, met)


def needing_shipped(checked: Mapping[str, CheckedFile], after: Versions) -> list[str]:
    """Return the files whose versions on the default branch `judge` needs."""
    files = []
    for file, target in checked.items():
        kinds = {ban.kind for ban in target.bans}
        is_waived_or_deleted = after[file].waivers or not after[file].exists
        if FROZEN in kinds or (kinds & {REQUIRE, ALSO} and is_waived_or_deleted):
            files.append(file)
    return files


def _with_moves(before: Versions, after: Versions) -> Versions:
    """Give each new file that has the very contents of a deleted one that file's earlier version."""
    deleted = {before[file].checksum: before[file] for file, new in after.items() if not new.exists}
    deleted.pop(None, None)
    moved = {file: deleted.get(new.checksum, before[file]) for file, new in after.items() if not before[file].exists}
    return {**before, **moved}


def _met_bans(
    before: Versions, after: Versions, checked: Mapping[str, CheckedFile], is_met_elsewhere: Callable[[Ban], bool]
) -> set[str]:
    """Return the ids of the `also` bans that the change meets, or that are met without it."""
    bans: dict[str, Ban] = {}
    met = set()
    for file, target in checked.items():
        is_written = after[file].exists and not after[file].is_same_as(before[file])
        bans |= {ban.id: ban for ban in target.bans if ban.kind == ALSO}
        met |= {ban.id for ban in target.bans if is_written and ban.is_met_by(target.path)}
    return {ban.id for ban in bans.values() if ban.id in met or is_met_elsewhere(ban)}


def _judge_also(
    ban: Ban, target: CheckedFile, old: FileVersion, new: FileVersion, shipped: Sequence[FileVersion]
) -> tuple[list[Finding], BanState]:
    """Give a finding for a file that has changed, although its `also` is not met."""
    if old.checksum is None or new.checksum is None:
        return [], BanState(None)
    # Deleting a file that the default branch never had, such as a scratch file, leaves nothing to review.
    if new.is_same_as(old) or not (new.exists or shipped):
        return [], BanState(0)
    return _unless_waived(ban, target, old, new, shipped)


def _judge_require(
    ban: Ban, target: CheckedFile, old: FileVersion, new: FileVersion, shipped: Sequence[FileVersion], matcher: Matcher
) -> tuple[list[Finding], BanState]:
    """Give a finding for a file that lacks a match, if it is new or had one."""
    matched = new.matched_lines(ban, target.path, matcher)
    if matched is None or new.checksum is None:
        return [], BanState(None)
    if matched or not new.exists:
        return [], BanState(0)
    found, state = _unless_waived(ban, target, old, new, shipped)
    if old.exists and not old.matched_lines(ban, target.path, matcher):
        return [], state
    return found, state


def _unless_waived(
    ban: Ban, target: CheckedFile, old: FileVersion, new: FileVersion, shipped: Sequence[FileVersion]
) -> tuple[list[Finding], BanState]:
    """Give a finding about a whole file, unless it has a waiver that the default branch does not have."""
    if added := new.waivers.difference(*(version.waivers for version in shipped)):
        return [], BanState(0, new_waivers=int(bool(added - old.waivers)))
    return [Finding(ban, target.file, target.path, 0, line_checksum(ban.kind))], BanState(1)


def _lines_of_deleted_files(before: Versions, after: Versions, surviving: set[FileVersion]) -> Counter[int]:
    """Count the lines that may come back in a new file, since a move often looks like a deletion and an addition."""
    lines = Counter[int]()
    if not all(version.exists for version in before.values()):
        for file, version in after.items():
            if not version.exists and before[file] not in surviving:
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
