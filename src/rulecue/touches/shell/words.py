"""Expands words as the shell would. What cannot be known comes out as UNKNOWN."""

from __future__ import annotations

from rulecue.core.records import Record
from rulecue.touches.programs import GIT_OUTPUT, UNKNOWN, UNKNOWN_OUTPUT, Budget, Unreadable
from rulecue.touches.programs.disk import Disk
from rulecue.touches.shell.scope import Scope
from rulecue.touches.shell.syntax import ARRAY, LITERAL, PROCESS, SUM, VARIABLE, Node, Part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from rulecue.touches.shell.syntax import Word

MAX_WORDS = 10_000


class Expander(Record):
    # Walks the commands of a substitution, and returns what they print.
    capture: Callable[[Node, Scope], str]
    characters: Budget
    disk: Disk

    def text(self, word: Word, scope: Scope) -> str:
        """One text, with no splitting or globbing: an assignment's value, a here-document."""
        return "".join(" ".join(self._values(part, scope)) for part in _with_home(word))

    def words(self, words: Sequence[Word], scope: Scope) -> list[str]:
        expanded: list[str] = []
        for word in words:
            for alternative in _braces(word):
                for field in self._split(_with_home(alternative), scope):
                    expanded += _file_names(field, scope, self.disk)
                if len(expanded) > MAX_WORDS + len(words):
                    raise Unreadable
        return expanded

    def _split(self, word: Word, scope: Scope) -> list[Word]:
        """The word with only literal parts, cut in several where it has an array or an unquoted expansion."""
        fields: list[Word] = [[]]
        for part in word:
            pieces = self._values(part, scope)
            if part.kind != LITERAL and not part.quoted:
                pieces = " ".join(pieces).replace("\t", " ").replace("\n", " ").split(" ")
            for position, piece in enumerate(pieces):
                if position > 0 and fields[-1]:
                    fields.append([])
                if piece or part.quoted:
                    fields[-1].append(Part(LITERAL, piece, part.quoted))
        return [field for field in fields if field]

    def _values(self, part: Part, scope: Scope) -> list[str]:
        """Several for "$@" and an array, and else one."""
        if part.commands:
            printed = self.capture(part.commands, scope).replace(GIT_OUTPUT, UNKNOWN_OUTPUT)
            values = [self.disk.scratch_file(printed) if part.kind == PROCESS else printed.rstrip("\n")]
        elif part.kind == ARRAY:
            values = [UNKNOWN]
        elif part.kind == LITERAL:
            values = [part.text]
        elif part.kind == SUM:
            from rulecue.touches.shell import arithmetic

            values = [arithmetic.text(part.text, scope)]
        elif part.text.isidentifier():
            values = [scope.get(part.text)]
        else:
            from rulecue.touches.shell import parameters

            values = parameters.values(part.text, scope)
        self.characters.spend(sum(map(len, values)))
        return values


def _with_home(word: Word) -> Word:
    if not word or not word[0].is_bare or not word[0].text.startswith("~"):
        return word
    user, slash, rest = word[0].text.removeprefix("~").partition("/")
    home = Part(LITERAL, UNKNOWN, quoted=True) if user else Part(VARIABLE, "HOME", quoted=True)
    return [home, Part(LITERAL, slash + rest), *word[1:]]


def _bare_text(word: Word) -> str:
    return "".join(part.text for part in word if part.is_bare)


def _braces(word: Word) -> list[Word]:
    bare = _bare_text(word)
    if "{" not in bare or not ("," in bare or ".." in bare):
        return [word]
    from rulecue.touches.shell import patterns

    return patterns.expand_braces(word)


def _file_names(field: Word, scope: Scope, disk: Disk) -> list[str]:
    bare = _bare_text(field)
    if "*" not in bare and "?" not in bare and not ("[" in bare and "]" in bare):
        return ["".join(part.text for part in field)]
    from rulecue.touches.shell import patterns

    return patterns.expand_glob(field, scope, disk)
