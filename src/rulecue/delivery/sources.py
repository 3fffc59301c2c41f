"""Where an agent's passages came from, so that none is sent twice."""

from __future__ import annotations

from rulecue.core.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence, Set

    from rulecue.rules.body import Body
    from rulecue.rules.matches import Hit


class Source(Record):
    """A rule that the agent was given, or a file that its host loaded."""

    # Absolute, and as the model knows it.
    file: str
    path: str
    fingerprints: Set[str]
    # For a rule, those of the touched files that it governs. None for a file of the host's, which never leaves.
    files: Set[str] | None = None
    # The folder that a file of the host's is about, from the root. Empty for all.
    folder: str = ""
    # For a long rule of this event, all its pieces, also those that were not worth sending.
    whole_text: Sequence[str] = ()

    def governs(self, hit: Hit) -> bool:
        return hit.path.startswith(self.folder) if self.files is None else hit.file in self.files


class Overlap:
    """What the agent has of one rule's text from other places."""

    def __init__(self, body: Body, sources: Iterable[Source]) -> None:
        own = set(body.fingerprints)
        self._shared = {source: shared for source in sources if (shared := own & source.fingerprints)}
        self.known: set[str] = set().union(*self._shared.values())
        # A rule's text may be dropped from the context, so what is known only through rules is borrowed.
        lasting = [shared for source, shared in self._shared.items() if source.files is None]
        self.borrowed = self.known.difference(*lasting)
        self.is_all = bool(own) and self.known == own

    def passed_over(self) -> set[str]:
        """The pieces that the sources have too. What was background there is background here."""
        return {fingerprint for source in self._shared for fingerprint in source.whole_text} - self.known

    def paths(self) -> list[str]:
        """Enough of the sources to account for what is known, the largest first."""
        paths: list[str] = []
        unexplained = set(self.known)
        for source, shared in sorted(self._shared.items(), key=lambda pair: -len(pair[1])):
            if not unexplained.isdisjoint(shared):
                paths.append(source.path)
                unexplained -= shared
        return paths

    def is_known_to_govern(self, hits: Iterable[Hit]) -> bool:
        """Whether the agent has all that is known from places that govern these files too."""
        groups = {tuple(source for source in self._shared if source.governs(hit)) for hit in hits}
        return all(not self.known.difference(*(self._shared[source] for source in group)) for group in groups)
