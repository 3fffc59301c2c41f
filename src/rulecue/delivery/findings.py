"""Decides what an agent is told of a call's findings, and which of them hold it. It does no input or output."""

from collections.abc import Iterable, Sequence

from rulecue.checks.messages import element, left_out
from rulecue.checks.model import ALSO, BanState, Finding, Verdict, line_checksum
from rulecue.core.records import Record
from rulecue.core.text import utf16_length
from rulecue.delivery import messages
from rulecue.delivery.changes import Change, Fixed, Found
from rulecue.delivery.history import RETRY, History
from rulecue.delivery.messages import GAP
from rulecue.delivery.open_findings import FIXED, HELD, KEPT, LANDED, WAIVED, OpenFinding
from rulecue.delivery.request import Entry, Preface

# Findings go first, and must leave the rules their room.
_MAX_ROOM = 5000
_REMEMBERED_LINES = 50


class _FindingGroup(Record):
    """The findings of one ban in one file, or of one `also`, which go out as one element."""

    findings: list[Finding]
    earlier: OpenFinding | None

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @property
    def lines(self) -> list[int]:
        return [finding.checksum for finding in self.findings[:_REMEMBERED_LINES]]

    @property
    def is_known(self) -> bool:
        """Return whether the model was told of these very lines, in the hold before this call or in this reply."""
        earlier = self.earlier
        if earlier is None or (earlier.seen and earlier.stage != HELD):
            return False
        return set(self.lines) <= set(earlier.lines)


class FindingsHold(Record):
    """The findings' part in a hold."""

    preface: Preface
    # Those that the call is held for, and the first line of such a hold. Both are empty if only rules can hold it.
    findings: Sequence[Finding] = ()
    line: str = ""


def that_hold(history: History, verdict: Verdict, holdable: Sequence[str]) -> list[Finding]:
    """Return the findings that may hold the call. A check holds each file once, and never a retry."""
    findings = [finding for finding in verdict.findings if finding.ban.can_hold]
    files = {finding.file for finding in findings}.intersection(holdable)
    files = {file for file in files if history.file_stage(file) != RETRY and history.checks.may_hold(file)}
    return [finding for finding in findings if finding.file in files]


def in_hold(history: History, verdict: Verdict, holding: Sequence[Finding], room: float) -> FindingsHold:
    """Write the findings' part of a hold. Those that cannot hold the call go along, since the retry always runs."""
    may_hold = set(holding)
    # A warning or an `also` waits for the write to run.
    groups = [group for group in _groups(history, verdict) if group.first.ban.can_hold]
    groups.sort(key=lambda group: group.first not in may_hold)
    news = [group for group in groups if not group.is_known]
    if not holding:
        preface, _ = _write_groups(news, HELD, room / 2)
        return FindingsHold(preface)
    paths = [finding.ban.rule.path for finding in holding]
    line = _held_line(paths, room, "")
    preface, shown = _write_groups(news, HELD, room - utf16_length(line))
    if any(group.first in may_hold for group in shown):
        return FindingsHold(preface, holding, line)
    if any(group.first in may_hold and group.is_known for group in groups):
        line = _held_line(paths, room, ", as shown with an earlier call of this reply")
        return FindingsHold(Preface(), holding, line)
    # There was no room to show a finding, and a hold without its reason would not help.
    return FindingsHold(Preface())


def in_context(history: History, verdict: Verdict, room: float) -> Preface:
    """Write the findings of a call that is not held, and record what it does about earlier ones."""
    happened, entries = outcomes(history, verdict)
    preface, _ = _write_groups([group for group in _groups(history, verdict) if not group.is_known], LANDED, room)
    return Preface(preface.text, [*happened, *preface.changes], [*entries, *preface.entries])


def _held_line(paths: Sequence[str], room: float, again: str) -> str:
    rules = messages.listed(paths, room / 4)
    return f"{messages.SIGNATURE}: it breaks a check in {rules}{again}. {messages.RETRY_RUNS}"


def _groups(history: History, verdict: Verdict) -> list[_FindingGroup]:
    """Group the findings by element. An `also` is told once until it is met, however many files the agent changes."""
    open_findings = history.checks.open
    open_bans = {ban for _, ban in open_findings}
    news = [finding for finding in verdict.findings if finding.ban.kind != ALSO or finding.ban.id not in open_bans]
    return [_FindingGroup(own, open_findings.get((own[0].file, own[0].ban.id))) for own in by_element(news)]


def by_element(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Group findings by file and ban. Those of an `also` are about the whole change, and so form one group."""
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        groups.setdefault(("" if finding.ban.kind == ALSO else finding.file, finding.ban.id), []).append(finding)
    return list(groups.values())


def outcomes(history: History, verdict: Verdict) -> tuple[list[Change], list[Entry]]:
    """Return what this call does about the findings that the model had when it made the call."""
    happened: list[Change] = []
    entries: list[Entry] = []
    broken = {(finding.file, finding.ban.id) for finding in verdict.findings}
    for key, earlier in history.checks.open.items():
        outcome = KEPT if key in broken else _outcome(earlier, verdict.states.get(key))
        if earlier.ban in verdict.met:
            outcome = FIXED
        # An `also` is often met later in the reply that it was found in.
        if not ((earlier.seen or earlier.ban in verdict.met) and outcome) or outcome == earlier.stage:
            continue
        happened.append(Found(earlier.replace(stage=KEPT)) if outcome == KEPT else Fixed(earlier))
        entries.append(log_entry(outcome, earlier))
    return happened, entries


def _outcome(earlier: OpenFinding, state: BanState | None) -> str:
    """Return what came of a finding in a file that has no new one, or "" if the call does not show that."""
    if state is None:
        return ""
    # What was held never reached the file.
    if earlier.stage != HELD:
        if state.violations is None:
            return ""
        if state.violations > earlier.allowed:
            return KEPT
    return WAIVED if state.new_waivers else FIXED


def _write_groups(groups: list[_FindingGroup], stage: str, room: float) -> tuple[Preface, list[_FindingGroup]]:
    """Write as many groups as fit in their share of the room, count the rest, and also return those written."""
    texts: list[str] = []
    happened: list[Change] = []
    entries: list[Entry] = []
    share = min(room / 2, _MAX_ROOM)
    for group in groups:
        text = element(group.findings)
        if not texts and utf16_length(text) > share:
            text = element(group.findings, max_lines=1)
        # The first may take all the room, since a finding must be shown before it can hold the call.
        if utf16_length(GAP.join([*texts, text])) > (share if texts else room):
            break
        texts.append(text)
        finding = _opened(group, stage)
        happened.append(Found(finding))
        entries.append(log_entry("finding", finding) | _details(group, stage, text))
    shown, rest = groups[: len(texts)], groups[len(texts) :]
    note = left_out([group.first for group in rest])
    if rest and utf16_length(GAP.join([*texts, note])) <= room:
        texts.append(note)
    return Preface(GAP.join(texts), happened, entries), shown


def _opened(group: _FindingGroup, stage: str) -> OpenFinding:
    first, earlier = group.first, group.earlier
    allowed, lines = first.allowed, group.lines
    if earlier and earlier.stage != HELD:
        # A fix has to take the earlier lines out too.
        allowed = min(allowed, earlier.allowed)
    if earlier and not earlier.seen:
        lines = [*lines, *earlier.lines][: 2 * _REMEMBERED_LINES]
    ban = first.ban
    return OpenFinding(first.file, ban.id, stage, first.path, ban.rule.path, ban.line, allowed, lines, seen=False)


def log_entry(kind: str, finding: OpenFinding) -> Entry:
    """Return an entry for the log. Its `id` is the same in all the entries about one ban in one file."""
    number = line_checksum(finding.file)
    name = f"{finding.ban[:8]}{number:08x}"
    return {"kind": kind, "id": name, "file": finding.path, "rule": finding.rule, "rule_line": finding.rule_line}


def _details(group: _FindingGroup, stage: str, text: str) -> Entry:
    return {
        "line": group.first.line,
        "count": len(group.findings),
        "check": group.first.ban.kind,
        "held": stage == HELD,
        "chars": utf16_length(text),
    }
