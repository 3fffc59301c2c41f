"""Decides what each spec should govern. Nothing here reads the disk."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from rulecue.reports.paths import is_within, name_of, parent, shown, suffix_of, vocabulary
from rulecue.reports.scoping import chores, covering, features, layers, parts, placing
from rulecue.reports.scoping.languages import COMPONENTS, LOOKS
from rulecue.reports.scoping.layers import Layer
from rulecue.reports.scoping.placing import Place
from rulecue.reports.scoping.sides import Side
from rulecue.reports.scoping.specs import Spec

# Folders of specs that each stand alone.
_COLLECTIONS = vocabulary("features feature modules domains domain business scenarios big-question decisions adr")


@dataclass(frozen=True)
class Proposal:
    spec: Spec
    # Empty where the spec is left alone.
    patterns: list[str]
    # Why these patterns, or why none.
    reason: str


@dataclass(frozen=True)
class LayerProposal:
    layer: Layer
    roots: list[str]
    languages: list[str]
    evidence: list[str]
    proposals: list[Proposal]


def propose(specs: list[Spec], files: list[str], packages: Mapping[str, str]) -> list[LayerProposal]:
    """A proposal for every spec but guides and indexes. It depends on no spec's `paths`, so a second run agrees."""
    found = []
    of_source = []
    for layer in layers.group(specs, files, packages):
        chore = chores.of_layer(layer, files)
        if chore and (patterns := chores.patterns(chore, files, layer.top)):
            reason = f"the project's files for {chore.subject}"
            proposals = [Proposal(spec, patterns, reason) for spec in layer.specs if not spec.is_index]
            found.append(LayerProposal(layer, [layer.top], [], [f"its name is about {chore.subject}"], proposals))
        else:
            of_source.append(layer)
    for place in placing.place_all(of_source, files):
        scoper = _Scoper(place, files)
        proposals = [scoper.propose(spec) for spec in place.layer.specs if not spec.is_index]
        found.append(LayerProposal(place.layer, place.roots, place.languages, place.evidence, proposals))
    return sorted(found, key=lambda each: each.layer.path)


class _Scoper:
    """Proposes for the specs of one layer, most of which come to the same patterns."""

    def __init__(self, place: Place, files: list[str]) -> None:
        self._place = place
        self._files = files
        self._known: dict[frozenset[str], list[str]] = {}

    def propose(self, spec: Spec) -> Proposal:
        place, layer = self._place, self._place.layer
        if not place.files:
            where = shown(layer.top) if layer.top else "the project"
            return Proposal(spec, [], f"no source in {where} fits the layer `{layer.name}`")
        if spec.is_about_process and not _is_about_one_part(place):
            return Proposal(spec, [], "it is about working with git, not about files")
        if _may_narrow(place) and (feature := features.find(spec, place)):
            patterns = self._patterns(_in_language(spec, feature.files))
            # What is scattered over so many folders is no one feature.
            if len(patterns) <= covering.FEW:
                return Proposal(spec, patterns, feature.evidence)
        if place.is_guess and (features.words(spec, place) or layer.package is not None):
            return Proposal(spec, [], "neither its name nor its text points to any of the project's files")

        wanted = _in_language(spec, place.files) + _companions(spec, place, self._files)
        if spec.is_about_all_code and place.margin:
            patterns = self._patterns(wanted + _in_language(spec, place.margin))
            return Proposal(spec, patterns, "the layer's source, with the tests, scripts and small packages beside it")
        return Proposal(spec, self._patterns(wanted), "the layer's source")

    def _patterns(self, files: list[str]) -> list[str]:
        wanted = frozenset(files)
        if wanted not in self._known:
            # The margin and tools' settings are not worth a pattern of their own, nor an exclusion.
            allowed = wanted.union(self._place.margin)
            suffixes = set(map(suffix_of, wanted))
            others = (path for path in self._files if path not in allowed and suffix_of(path) in suffixes)
            unwanted = [path for path in others if not (parts.is_tooling(path) and parts.is_ours(path))]
            self._known[wanted] = covering.cover(wanted, unwanted, self._place.roots + self._place.margin_roots)
        return self._known[wanted]


def _is_about_one_part(place: Place) -> bool:
    """In such a layer, commits and branches are what the code works on."""
    layer = place.layer
    if layer.side != Side.BOTH or layer.package is not None:
        return True
    return not layer.is_one_spec and bool(layers.named_like(layer.name, list(place.files_at)))


def _may_narrow(place: Place) -> bool:
    """Where no spec of a layer looks general, the names are likelier to be unusual than all to be features."""
    layer = place.layer
    if layer.is_one_spec or place.is_guess or layer.name.lower() in _COLLECTIONS:
        return True
    return any(not features.words(spec, place) for spec in layer.specs if not spec.is_index)


def _in_language(spec: Spec, files: list[str]) -> list[str]:
    """Without markup and styles, unless the spec is about them or there is little else."""
    code = [path for path in files if suffix_of(path) not in LOOKS]
    if len(code) * 2 <= len(files):
        return list(files)
    if not LOOKS & spec.companion_suffixes:
        return code
    # Beside components, `index.html` is only the shell that loads them.
    has_components = any(suffix_of(path) in COMPONENTS for path in code)
    return [path for path in files if not (has_components and name_of(path) == "index.html")]


def _companions(spec: Spec, place: Place, files: list[str]) -> list[str]:
    """The SQL beside a layer's source, for its spec on the database, and so on."""
    suffixes = spec.companion_suffixes - LOOKS
    if place.layer.side == Side.FRONT or not suffixes:
        return []
    # Migrations are beside `src/server/` more often than in it.
    homes = {
        parent(parent(root)) if f"/{root}".endswith(("/src/server", "/src/main")) else root for root in place.roots
    }
    fitting = [path for path in files if suffix_of(path) in suffixes and parts.is_ours(path)]
    if "sql" in suffixes:
        # MyBatis keeps its queries in XML.
        fitting += [path for path in files if path.endswith("Mapper.xml")]
    return [path for path in fitting if any(is_within(path, home) for home in homes)]
