"""Decides what the model and the user are told at the end of a turn. It does no input or output."""

from collections.abc import Container, Sequence

from rulecue.checks.messages import element, left_out, shortened
from rulecue.checks.model import Finding, Verdict, line_checksum
from rulecue.core.events import SENT_BACK, Answer
from rulecue.core.text import escape_line, utf16_length
from rulecue.delivery import changes, findings, messages
from rulecue.delivery.history import History
from rulecue.delivery.open_findings import HELD, LANDED, OpenFinding
from rulecue.delivery.request import Decision, Entry

_OPENING = (
    f"{SENT_BACK}, and it does not yet meet the project's rules below. If a rule does not fit the case, you may say "
    "so and stop: this is not asked again."
)
# Every host carries this much.
_ROOM = 8000
_MOST_LOGGED, _MOST_TOLD = 50, 5


def name_of(finding: Finding) -> str:
    """Return a name that a finding keeps for as long as it stands, wherever its line moves."""
    return f"{finding.ban.id}-{line_checksum(finding.file):x}-{finding.checksum:x}"


def new_errors(found: Sequence[Finding], sent_back_for: Container[str]) -> list[Finding]:
    """Return the findings that may send the model back, given the names of those that have done so."""
    return [finding for finding in found if finding.ban.is_error and name_of(finding) not in sent_back_for]


def outcomes(history: History, verdict: Verdict) -> Decision:
    """Return which of the findings that the model was told of are now fixed, waived or kept."""
    # A held write never reached its file, so the file says nothing about its findings.
    held = {key for key, finding in history.checks.open.items() if finding.stage == HELD}
    states = {key: state for key, state in verdict.states.items() if key not in held}
    return Decision(*findings.outcomes(history, verdict.replace(states=states)))


def decision_for(history: History, found: Sequence[Finding]) -> Decision:
    """Return the decision that sends the model back for these findings."""
    first_of_each: dict[tuple[str, str], Finding] = {}
    for finding in found:
        first_of_each.setdefault((finding.file, finding.ban.id), finding)
    happened, logged, first_seen = [], [], []
    for key, finding in list(first_of_each.items())[:_MOST_LOGGED]:
        ban = finding.ban
        opened = OpenFinding(*key, LANDED, finding.path, ban.rule.path, ban.line, finding.allowed, lines=(), seen=True)
        happened.append(changes.Found(opened))
        logged.append(findings.log_entry("finding", opened) | {"line": finding.line, "check": ban.kind})
        if key not in history.checks.open:
            # No call showed this one, so the log does not have it yet.
            first_seen.append(logged[-1] | {"held": False})
    text = _text(findings.by_element(found))
    rules = sorted({finding.ban.rule.path for finding in found})
    entry: Entry = {"kind": "sent_back", "findings": logged, "rules": rules, "chars": utf16_length(text)}
    return Decision(happened, [*first_seen, entry], Answer(denial=text))


def _text(groups: list[list[Finding]]) -> str:
    text = _OPENING
    for number, group in enumerate(groups):
        longer = text + messages.GAP + element(group, cause="turn")
        if utf16_length(longer) > _ROOM:
            return text + messages.GAP + left_out([rest[0] for rest in groups[number:]])
        text = longer
    return text


def still_standing(found: Sequence[Finding]) -> Answer:
    """Return the notice that tells the user which checks the turn's change breaks, if it breaks any."""
    paths: dict[tuple[str, int, str], list[str]] = {}
    for finding in found:
        ban = finding.ban
        paths.setdefault((ban.rule.path, ban.line, ban.check.sentence), []).append(finding.path)
    lines = []
    for (rule, line, sentence), files in list(paths.items())[:_MOST_TOLD]:
        check = escape_line(f"{rule}:{line}: {shortened(sentence)}")
        lines.append(f"rulecue: the change to {messages.listed(files, 200)} breaks {check}")
    if len(paths) > _MOST_TOLD:
        lines.append(f"rulecue: and {len(paths) - _MOST_TOLD} more; `rulecue check --diff` lists them")
    return Answer(notice="\n".join(lines), is_warning=bool(lines))
