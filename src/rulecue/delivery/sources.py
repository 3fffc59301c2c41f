"""Keeps track of where an agent got each passage, so that none is sent twice."""

from collections.abc import Iterable, Set

from rulecue.core.records import Record
from rulecue.rules.matches import Hit


class Source(Record):
    """A rule that the agent was given, or a file that its host loaded."""

    # The absolute path, and the path as the model knows it.
    file: str
    path: str
    fingerprints: Set[str]
    # For a rule, those of the touched files that it governs. None for a file that the host loaded.
    files: Set[str] | None = None
    # For a file that the host loaded, the folder that it is about, from the root. It is empty for the whole project.
    folder: str = ""

    def governs(self, hit: Hit) -> bool:
        """Return whether the agent knows from this source that its text applies to a touched file."""
        if self.files is None:
            return hit.path.startswith(self.folder)
        return hit.file in self.files


class Overlap:
    """What an agent has of one rule's text from other sources."""

    def __init__(self, fingerprints: Set[str], sources: Iterable[Source]) -> None:
        self._shared = {source: shared for source in sources if (shared := fingerprints & source.fingerprints)}
        self.known: set[str] = set().union(*self._shared.values())

    def only_from_rules(self, fingerprints: Set[str]) -> set[str]:
        """Return those that the agent could lose again, since no file of the host's has them."""
        from_host = [shared for source, shared in self._shared.items() if source.files is None]
        return set(fingerprints).difference(*from_host)

    def paths(self, fingerprints: Set[str]) -> list[str]:
        """Return the paths of enough sources to account for these fingerprints, the largest first."""
        paths = []
        missing = set(fingerprints)
        for source in sorted(self._shared, key=lambda source: -len(self._shared[source])):
            if not missing.isdisjoint(self._shared[source]):
                paths.append(source.path)
                missing -= self._shared[source]
        return paths

    def is_known_to_govern(self, fingerprints: Set[str], hits: Iterable[Hit]) -> bool:
        """Return whether, for each touched file, the agent has all these from sources that govern that file."""
        groups = {tuple(source for source in self._shared if source.governs(hit)) for hit in hits}
        return not any(set(fingerprints).difference(*(self._shared[source] for source in group)) for group in groups)
