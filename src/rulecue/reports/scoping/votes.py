"""Adds up what a layer's specs say about where its source is."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable

from rulecue.reports.paths import ancestors
from rulecue.reports.scoping import languages
from rulecue.reports.scoping.languages import Language
from rulecue.reports.scoping.layers import Layer
from rulecue.reports.scoping.mentions import Finder, Mention
from rulecue.reports.scoping.parts import Part
from rulecue.reports.scoping.specs import Spec

# The index and the spec on the layout say where the layer is; the others also speak of its neighbours.
_LAYOUT_WEIGHT = 2.0
_IDENTIFIER_WEIGHT = 0.5


class Votes:
    def __init__(self, layer: Layer, finder: Finder, parts: list[Part]) -> None:
        # A template's examples are about no project.
        written = [spec for spec in layer.specs if not spec.is_unfilled]
        self.mentions = {spec: finder.mentions(spec.text, layer.top) for spec in written}
        self.spoken: Counter[Language] = Counter()
        for spec in written:
            spoken = languages.spoken_in(spec.text)
            self.spoken += spoken + spoken if spec.is_index else spoken
        self._weights: dict[Mention, float] = defaultdict(float)
        for spec, mentions in self.mentions.items():
            for mention in mentions:
                self._weights[mention] += _weight(spec, mention)
        self._within: dict[str, list[Mention]] = defaultdict(list)
        for mention in self._weights:
            for folder in {each for place in mention.places for each in (place, *ancestors(place))}:
                self._within[folder].append(mention)
        self._parts_at = _parts_by_place(parts)
        self._by_part = self._count()

    def _parts_of(self, mention: Mention) -> list[Part]:
        return list(dict.fromkeys(part for place in mention.places for part in self._parts_at.get(place, ())))

    def _count(self) -> dict[Part, float]:
        """What fits several parts, as `src/components/` does, goes to those that the specs name for certain."""
        certain: dict[Part, float] = defaultdict(float)
        for mention, weight in self._weights.items():
            fitting = self._parts_of(mention)
            if len(fitting) == 1:
                certain[fitting[0]] += weight
        total: dict[Part, float] = defaultdict(float)
        for mention, weight in self._weights.items():
            claims = {part: certain[part] + 0.1 for part in self._parts_of(mention)}
            all_claims = sum(claims.values())
            for part, claim in claims.items():
                total[part] += weight * claim / all_claims
        return total

    def for_parts(self, parts: Iterable[Part]) -> float:
        return sum(self._by_part.get(part, 0) for part in parts)

    @property
    def total(self) -> float:
        return sum(self._weights.values())

    def for_folder(self, folder: str) -> float:
        """The weight of all that may be in the folder."""
        return sum(self._weights[mention] for mention in self._within.get(folder, ()))

    def count_in(self, parts: Iterable[Part]) -> int:
        """How many different things the specs name in these parts."""
        wanted = set(parts)
        return sum(1 for mention in self._weights if wanted.intersection(self._parts_of(mention)))

    def count_under(self, folder: str) -> int:
        return len(self._within.get(folder, ()))

    @property
    def count(self) -> int:
        return len(self._weights)


def _weight(spec: Spec, mention: Mention) -> float:
    if not mention.is_path:
        return _IDENTIFIER_WEIGHT
    return _LAYOUT_WEIGHT if spec.describes_layout else 1.0


def _parts_by_place(parts: list[Part]) -> dict[str, list[Part]]:
    """The parts that each file or folder stands for. A stray script does not make a folder its language's."""
    sizes: dict[str, Counter[Part]] = defaultdict(Counter)
    for part in parts:
        for path in part.files:
            for place in (path, *ancestors(path)):
                sizes[place][part] += 1
    return {
        place: [part for part, size in counts.items() if size >= min(3, max(counts.values()) / 10)]
        for place, counts in sizes.items()
    }
