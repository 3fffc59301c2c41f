"""Loads what the ranking needs, the sections of the rules and the words of a change, and has it choose."""

from __future__ import annotations

from rulecue.core.events import BOUNDARY
from rulecue.core.text import Unreadable, read_bytes
from rulecue.delivery import choose
from rulecue.hook.lookup import MOST_RANKED_FILES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from rulecue.delivery.history import History
    from rulecue.delivery.rank import ChangeWords
    from rulecue.delivery.request import Decision, Request
    from rulecue.hook.lookup import Lookup

# Only this much of a change, and of a file, is looked at.
_MOST_CHARS = 100_000


def choices(history: History, found: Lookup, request: Request) -> Iterator[Decision]:
    """Yield the sections that each touched file needs. The caller records each decision before it takes the next."""
    if found.event.kind == BOUNDARY:
        return
    held_files = {file for file in request.settings_by_file if found.holds(file)}
    for number, touch in enumerate(choose.touches_to_rank(history, request, held_files)):
        has_words = number < MOST_RANKED_FILES
        if has_words or choose.has_unopened_rules(history, touch):
            from rulecue.rules.text import bodies

            loaded = {
                hit: bodies.load_contents(each.rule, keep=found.library.stores) for hit, each in touch.rules.items()
            }
            contents = {hit: each for hit, each in loaded.items() if each}
            path = next(iter(touch.rules)).path
            yield choose.choose(
                history, request, touch, contents, _change(found, touch.file, path, has_words=has_words)
            )


def _change(found: Lookup, file: str, path: str, *, has_words: bool) -> ChangeWords:
    from rulecue.delivery.rank import ChangeWords
    from rulecue.rules.text.words import words_in

    if not has_words:
        return ChangeWords(path, written=set(), contents=set())
    call = found.event.call
    written = call.change[:_MOST_CHARS] if call and file in found.writes else ""
    try:
        contents = read_bytes(file, _MOST_CHARS).decode("utf-8", "ignore")
    except Unreadable:
        contents = ""
    return ChangeWords(path, words_in(written), words_in(contents))
