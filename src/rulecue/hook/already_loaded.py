"""Finds what reaches the model without us: the rules and files that its host loads, and rule files that it reads."""

import os
from collections.abc import Iterator, Sequence
from functools import lru_cache

from rulecue import hosts
from rulecue.core.events import AFTER, BEFORE, READ, Event
from rulecue.core.settings import AUTO
from rulecue.delivery import changes, recording
from rulecue.delivery.history import History
from rulecue.delivery.receipts import Receipt
from rulecue.delivery.request import Decision, Request
from rulecue.delivery.sources import Source
from rulecue.hook.lookup import Lookup
from rulecue.hosts.native import INSTRUCTION_NAMES
from rulecue.rules.library import Library
from rulecue.rules.matches import Match
from rulecue.rules.model import Rule
from rulecue.rules.text.body import HEADING, Body, Piece, fingerprints_of

# The kinds of log entry for a rule that the host loaded, and for one that the agent read.
_NATIVE, _READ_ITSELF = "native", "read"

# No host cuts a shell's output that is shorter than this, or a read that has fewer characters and lines.
_UNCUT_CHARACTERS, _UNCUT_LINES = 30_000, 2000
# The rest of a cut file goes out with our notes, its headings and the whole of the line that was cut.
_ROOM_FOR_HEADINGS = 2000


def host_files(lookup: Lookup) -> list[Source]:
    """Return the files that the host has put in the agent's context, such as the root AGENTS.md."""
    files = hosts.native_rules(lookup.host).files_in_context(lookup.event)
    return [_host_file(lookup.library, file) for file in files]


# `replay` sends thousands of events through one library.
@lru_cache(maxsize=20)
def _host_file(library: Library, file: str) -> Source:
    root = os.path.join(library.project.roots[0], "")
    path = file[len(root) :].replace(os.sep, "/") if file.startswith(root) else os.path.basename(file)
    folder, _, name = path.rpartition("/")
    # A host that was started in a subfolder has that folder's instructions, which say nothing about other folders.
    is_local = folder and name in INSTRUCTION_NAMES and not folder.startswith(".")
    return Source(file, path, set(library.fingerprints_of(file)), folder=f"{folder}/" if is_local else "")


def with_own_copy(match: Match, lookup: Lookup) -> Match:
    """Return the match with the copy that the host will load anyway, since another would give the agent two."""
    if len(match.copies) == 1 or match.is_in_context:
        return match
    native = hosts.native_rules(lookup.host)
    return match.replace(rule=next((copy for copy in match.copies if native.is_own(copy)), match.rule))


def sizes_to_send(history: History, lookup: Lookup, request: Request) -> dict[Match, int]:
    """Return the length of each rule that governs the event's files, less the text that came without us."""
    sizes = {}
    for match in request.matches:
        if not match.rule.is_searched:
            receipts = [history.receipt(copy.file, copy) for copy in match.copies]
            came_without_us = any(receipt and receipt.whole and not receipt.chars for receipt in receipts)
            sizes[match] = 0 if came_without_us or match.is_in_context else match.size
    # Comparing passages means loading every rule, so it is done only where it could bring the rules under the limit.
    excess = sum(sizes.values()) - request.settings.whole_limit()
    sources = host_files(lookup) if excess > 0 else []
    if sources and excess <= sum(os.path.getsize(source.file) for source in sources):
        loaded = set().union(*(source.fingerprints for source in sources))
        for match, size in sizes.items():
            if size and (body := lookup.library.body(match.rule)):
                sizes[match] -= sum(piece.end - piece.start for piece in body.pieces if piece.fingerprint in loaded)
    return sizes


def receipts(history: History, lookup: Lookup, request: Request) -> Iterator[Decision]:
    """Yield changes that record the rules which the host always loads, or which came with this call."""
    in_context = [match for match in request.matches if match.is_in_context]
    for match in in_context:
        yield _in_every_request(history, lookup, request, match)
    for match in request.matches:
        if match.kept_by_host and request.can_write:
            yield _start_of_cut_file(history, lookup, request, match)
    if lookup.event.kind == BEFORE:
        return
    has_receipt = {copy.file for match in in_context for copy in match.copies}
    for rule in lookup.read_rules:
        if rule.file not in has_receipt and (body := lookup.library.body(rule)):
            yield _receipt_for(history, lookup, request, rule, _shown_pieces(lookup.event, rule, body), _READ_ITSELF)
    for match in request.matches:
        loaded = None if match.is_in_context or match.rule.is_searched else _loaded_by_host(history, lookup, match)
        if loaded and (body := lookup.library.body(loaded)):
            yield _receipt_for(history, lookup, request, loaded, body.pieces, _NATIVE)


def _in_every_request(history: History, lookup: Lookup, request: Request, match: Match) -> Decision:
    """Record what the copies of an always-loaded rule say now, so that lines added later can be sent."""
    from rulecue.hosts.native.files import unchanged_since_start

    rule = match.rule
    if history.receipt(rule.file, rule):
        return Decision()
    if earlier := history.context.receipts.get(rule.file):
        other_copies = earlier.other_copies
    else:
        # In a copy that has changed since the start, old drift cannot be told from new lines. Both are then sent.
        unchanged = unchanged_since_start([copy.file for copy in match.copies], lookup.host.name, lookup.event)
        other_copies = _other_copies(lookup.library, rule, [copy for copy in match.copies if copy.file in unchanged])
    receipt = recording.empty_receipt(request, rule).replace(whole=True, other_copies=other_copies)
    return Decision([changes.Received(rule.file, receipt)])


def _start_of_cut_file(history: History, lookup: Lookup, request: Request, match: Match) -> Decision:
    """Record that the agent has the lines of an instruction file that come before the host's cut."""
    from rulecue.hosts.native.files import unchanged_since_start

    rule = match.rule
    earlier = history.receipt(rule.file, rule)
    if earlier and (earlier.chars or earlier.whole):
        return Decision()
    # The host has the old text of a file that has changed since. That matters only where the whole file is a rule.
    if rule.is_active and not unchanged_since_start([rule.file], lookup.host.name, lookup.event):
        return Decision()
    if not (body := lookup.library.body(rule)):
        return Decision()
    cut_at = _offset_after(rule, body, (match.kept_by_host or "").count("\n"))
    started = [piece for piece in body.pieces if piece.start < cut_at]
    # The host follows no includes. Those before the cut are sent only where the whole file is a rule.
    loaded = [piece for piece in started if rule.origin_of(piece.first_line)[0] == rule.path]
    receipt = earlier or recording.empty_receipt(request, rule)
    spans = [(piece.start, min(piece.end, cut_at - 1)) for piece in (loaded if rule.is_active else started)]
    had = _with_pieces(receipt, [piece for piece in loaded if piece.fingerprint and piece.end < cut_at], request)
    receipt = receipt.replace(
        spans=sorted({*map(tuple, receipt.spans), *spans}),
        fingerprints=had.fingerprints,
        other_copies=_other_copies(lookup.library, rule, match.copies),
    )
    return Decision([changes.Received(rule.file, receipt)])


def _offset_after(rule: Rule, body: Body, file_lines: int) -> int:
    """Return the offset in a rule's body of the first line that comes after so many lines of its own file."""
    offset = 0
    for number, line in enumerate(body.text.split("\n"), 1):
        path, file_line = rule.origin_of(number)
        if path == rule.path and file_line > file_lines:
            break
        offset += len(line) + 1
    return offset


def hold_budget(history: History, lookup: Lookup, request: Request) -> float:
    """Return the budget of a hold. Unless the user has set it, it grows to carry what the host cut from its files."""
    settings = request.settings
    is_users = settings.max_hold_chars != AUTO and {"max_hold_chars", "max_total_chars"} & set(settings.written)
    if is_users:
        return request.hold_budget
    lost = 0
    for match in request.whole:
        receipt = history.receipt(match.rule.file, match.rule)
        if match.kept_by_host is not None and not (receipt and receipt.whole):
            lost += match.size + _ROOM_FOR_HEADINGS
    return max(request.hold_budget, min(request.hold_budget + lost, lookup.host.hold_cap))


def _loaded_by_host(history: History, lookup: Lookup, match: Match) -> Rule | None:
    """Return the copy of a rule that the host has loaded with this call, if it has."""
    native = hosts.native_rules(lookup.host)
    for hit in match.hits:
        if native.loads_after_call(hit, lookup.event, history.agent.resets):
            return hit.rule
        body = lookup.library.body(hit.rule) if native.may_append(hit) and lookup.event.output else None
        if body and body.text and _is_in(body.text, lookup.event.output or ""):
            return hit.rule
    return None


def _shown_pieces(event: Event, rule: Rule, body: Body) -> Sequence[Piece]:
    """Return the pieces of a rule that a read of its own file showed the model."""
    call = event.call
    if event.failed or not call or event.kind != AFTER:
        return []
    if event.output is not None:
        if call.kind != READ and len(event.output) > _UNCUT_CHARACTERS:
            return []
        shown = [_is_in(body.text[piece.start : piece.end], event.output) for piece in body.pieces]
    else:
        first, last = call.lines or (1, _UNCUT_LINES)
        shown = [_lies_in(piece, rule, first, min(last, first + _UNCUT_LINES - 1)) for piece in body.pieces]
        size = sum(piece.end - piece.start for piece, is_shown in zip(body.pieces, shown, strict=True) if is_shown)
        if call.kind != READ or (call.ranged and not call.lines) or size >= _UNCUT_CHARACTERS:
            return []
    shown_pieces = [piece for piece, is_shown in zip(body.pieces, shown, strict=True) if is_shown]
    return [piece for piece in shown_pieces if _has_heading(piece, body, shown)]


def _lies_in(piece: Piece, rule: Rule, first: int, last: int) -> bool:
    """Return whether a piece stands in these lines of the rule's own file, and not in an included one."""
    path, line = rule.origin_of(piece.first_line)
    return path == rule.path and first <= line and rule.origin_of(piece.last_line)[1] <= last


def _has_heading(piece: Piece, body: Body, shown: Sequence[bool]) -> bool:
    """Return whether the model saw what leads into a piece, up to its heading. Without that the piece could mislead."""
    for above in piece.context:
        if not shown[above] or body.pieces[above].kind == HEADING:
            return shown[above]
    return True


def _is_in(text: str, output: str) -> bool:
    """Return whether an output has all the lines of a text, in order. Tools put numbers before the lines."""
    position = 0
    for line in text.split("\n"):
        position = output.find(line.strip(), position)
        if position < 0:
            return False
        position += len(line.strip())
    return True


def _receipt_for(
    history: History, lookup: Lookup, request: Request, rule: Rule, pieces: Sequence[Piece], how: str
) -> Decision:
    """Return the receipt and the log entry for these pieces of a rule, which have reached the model without us."""
    copies, body = lookup.library.copies(rule), lookup.library.body(rule)
    key, had = history.find_receipt([rule, *copies]) or (rule.file, rule)
    earlier = history.receipt(key, had)
    with_text = [piece for piece in pieces if piece.fingerprint]
    whole = body is not None and len(with_text) == sum(bool(piece.fingerprint) for piece in body.pieces)
    # A host loads a rule once, so it may still hold the text from before an edit.
    is_outdated = how == _NATIVE and not earlier and rule.file in history.context.receipts
    if not with_text or is_outdated or (earlier and earlier.whole) or (had is not rule and not whole):
        return Decision()
    base = earlier if earlier and not whole else recording.empty_receipt(request, rule)
    receipt = _with_pieces(base, with_text, request)
    other_copies = receipt.other_copies or _other_copies(lookup.library, rule, copies)
    receipt = receipt.replace(whole=whole, other_copies=other_copies)
    entry = {"kind": how, "rule": rule.path, "sha256": rule.file_hash, "chars": 0, "whole": whole}
    return Decision([changes.Forgotten(key), changes.Received(rule.file if whole else key, receipt)], [entry])


def _with_pieces(receipt: Receipt, pieces: Sequence[Piece], request: Request) -> Receipt:
    fingerprints = receipt.fingerprints.split()
    fingerprints += [fingerprint for piece in pieces for fingerprint in fingerprints_of(piece)]
    spans = {*map(tuple, receipt.spans), *((piece.start, piece.end) for piece in pieces)}
    return receipt.replace(
        seen=False,
        turn=request.turn,
        calls=[*receipt.calls, request.call_id] if request.call_id else receipt.calls,
        spans=sorted(spans),
        fingerprints=" ".join(dict.fromkeys(fingerprints)),
    )


def _other_copies(library: Library, rule: Rule, copies: Sequence[Rule]) -> dict[str, str]:
    others = [copy for copy in copies if copy.file != rule.file]
    return recording.copies_now(others, {copy.file: body for copy in others if (body := library.body(copy))})
