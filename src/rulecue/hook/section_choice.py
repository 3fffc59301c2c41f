"""Loads the sections of the rules and the words of a change, has `delivery/choose.py` choose, and records that."""

from rulecue.core.events import BOUNDARY
from rulecue.core.text import Unreadable, read_bytes
from rulecue.delivery import choose
from rulecue.delivery.rank import ChangeWords
from rulecue.delivery.request import Request
from rulecue.hook.lookup import MOST_RANKED_FILES, Lookup
from rulecue.hook.transaction import Transaction
from rulecue.rules.text import bodies
from rulecue.rules.text.words import words_in

# Only this much of a change, and of a file, is looked at.
_MOST_CHARS = 100_000


def choose_sections(transaction: Transaction, lookup: Lookup, request: Request) -> Request:
    """Choose the sections that each touched file needs, and return the request with the rules that gained any."""
    if lookup.event.kind == BOUNDARY:
        return request
    history = transaction.history
    held_files = {file for file in request.settings_by_file if lookup.holds(file)}
    for number, touch in enumerate(choose.touches_to_rank(history, request, held_files)):
        path = next(iter(touch.rules)).path
        if number < MOST_RANKED_FILES:
            change = _words_of_change(lookup, touch.file, path)
        elif choose.has_unopened_rules(history, touch):
            change = ChangeWords(path, written=set(), contents=set())
        else:
            continue
        contents = {}
        for hit, pending in touch.rules.items():
            if loaded := bodies.load_contents(pending.rule, store=lookup.library.stores):
                contents[hit] = loaded
        choice = choose.choose(history, request, touch, contents, change)
        request = request.replace(just_chosen=[*request.just_chosen, *choose.rules_with_new_sections(history, choice)])
        transaction.record(choice)
    return request


def _words_of_change(lookup: Lookup, file: str, path: str) -> ChangeWords:
    """Return the words of the text that the call writes to a file, and of the file as it is now."""
    call = lookup.event.call
    written = call.change[:_MOST_CHARS] if call and file in lookup.writes else ""
    try:
        contents = read_bytes(file, _MOST_CHARS).decode("utf-8", "ignore")
    except Unreadable:
        contents = ""
    return ChangeWords(path, words_in(written), words_in(contents))
