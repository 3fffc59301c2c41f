"""Finds the source of each layer, and says how."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, cached_property

from rulecue.reports.paths import ancestors, folders_of, is_within, shown, words_of
from rulecue.reports.scoping import dividing, languages, parts, sides
from rulecue.reports.scoping.choosing import ENOUGH_VOTES, Choice, choose
from rulecue.reports.scoping.layers import Layer, named_in_part, named_like
from rulecue.reports.scoping.mentions import Finder
from rulecue.reports.scoping.parts import Part
from rulecue.reports.scoping.sides import Side
from rulecue.reports.scoping.votes import Votes

_LISTED = 3


@dataclass(frozen=True)
class Place:
    """Where a layer is. Without files, the project has no such layer."""

    layer: Layer
    votes: Votes
    roots: list[str]
    languages: list[str]
    files: list[str]
    # Tests, scripts and small neighbours, for the specs that hold for all code.
    margin: list[str]
    margin_roots: list[str]
    evidence: list[str]
    # Whether nothing ties the layer to this source but that it is the project's.
    is_guess: bool

    @cached_property
    def files_at(self) -> dict[str, list[str]]:
        """The layer's files at or below each path."""
        found = defaultdict(list)
        for path in self.files:
            for place in (path, *ancestors(path)):
                found[place].append(path)
        return dict(found)


@dataclass(frozen=True)
class _Draft:
    layer: Layer
    votes: Votes
    # The folder of the layer's own name, where the specs bear it out.
    folder: str | None
    choice: Choice


def place_all(layers: list[Layer], files: list[str]) -> list[Place]:
    finder = Finder(files)

    @cache
    def parts_in(top: str) -> list[Part]:
        return parts.find(files, top)

    drafts = []
    for layer in layers:
        votes = Votes(layer, finder, parts_in(layer.top))
        rivals = [other for other in layers if other is not layer and _are_rivals(layer, other)]
        folder = _own_folder(layer, parts_in(layer.top), votes)
        if folder is None:
            choice = choose(layer, parts_in(layer.top), votes, rivals)
        else:
            choice = choose(layer, parts_in(folder), Votes(layer, finder, parts_in(folder)), rivals=[])
        drafts.append(_Draft(layer, votes, folder, choice))
    return [_settle(draft, [other for other in drafts if other is not draft]) for draft in drafts]


def _are_rivals(layer: Layer, other: Layer) -> bool:
    return other.top == layer.top and not other.is_one_spec


def _own_folder(layer: Layer, all_parts: list[Part], votes: Votes) -> str | None:
    """The folder that a layer such as `cli` or `billing` is named after."""
    if layer.name.lower() in ("frontend", "backend") or layer.package == layer.name:
        return None
    folders = sorted(folders_of(path for part in all_parts for path in part.files))
    roots = {folder for part in all_parts for folder in (part.root, *ancestors(part.root))}
    namesakes = [folder for folder in named_like(layer.name, folders) if is_within(folder, layer.top)]
    if not namesakes and not layer.is_one_spec:
        alike = named_in_part(layer.name, sorted(folder for folder in roots if is_within(folder, layer.top)))
        namesakes = alike if len(alike) == 1 else []
    for folder in sorted(namesakes, key=votes.for_folder, reverse=True):
        if votes.total < ENOUGH_VOTES:
            if folder in roots or (sides.of_name(layer.name) == Side.BOTH and not layer.is_for_all_code):
                return folder
        elif votes.for_folder(folder) >= (0.3 if folder in roots else 0.6) * votes.total:
            return folder
    return None


def _settle(draft: _Draft, others: list[_Draft]) -> Place:
    """Weigh a layer's choice against those of the other layers."""
    layer, votes = draft.layer, draft.votes
    chosen = [part for part in draft.choice.parts if not _is_anothers(part, draft, others)] or draft.choice.parts
    files: list[str] = []
    is_divided = False
    for part in chosen:
        share = _share_of(part, draft, others)
        files += share
        is_divided = is_divided or 0 < len(share) < len(part.files)

    taken = {path for other in others if _is_definite(other) for part in other.choice.parts for path in part.files}
    margin = [part for part in draft.choice.margin if not taken.intersection(part.files)]
    kept = set(files)
    chosen = [part for part in chosen if kept.intersection(part.files)]
    evidence = _evidence(draft, chosen)
    if is_divided:
        evidence.append(
            "one tree holds both sides, so it is divided by its folders' names and by which specs name them"
        )
    sizes = Counter(part.language.name for part in chosen for _ in part.files)
    return Place(
        layer=layer,
        votes=votes,
        roots=sorted({part.root for part in chosen}),
        languages=[name for name, _ in sizes.most_common()],
        files=sorted(files),
        margin=sorted(path for part in margin for path in part.files),
        margin_roots=sorted({part.root for part in margin}),
        evidence=evidence,
        is_guess=_is_guess(draft, chosen, others),
    )


def _share_of(part: Part, draft: _Draft, others: list[_Draft]) -> list[str]:
    layer = draft.layer
    opposed = [other for other in others if part in other.choice.parts and _are_opposed(layer, other.layer)]
    if not opposed and not (part.side == Side.BOTH and layer.side == Side.BACK):
        return list(part.files)
    share = dividing.files_of_side(part, layer.side, draft.votes, [other.votes for other in opposed])
    # A library's rules may all be under `frontend`, while `backend` was never filled in.
    if not share and not layer.is_unfilled and opposed and all(other.layer.is_unfilled for other in opposed):
        return list(part.files)
    return share


def _are_opposed(layer: Layer, other: Layer) -> bool:
    return {layer.side, other.side} == {Side.FRONT, Side.BACK} and not other.is_one_spec


def _is_definite(draft: _Draft) -> bool:
    """Whether the layer's name says which source it is about."""
    if draft.layer.package is not None:
        return draft.layer.top_evidence is not None
    return draft.layer.side != Side.BOTH or draft.folder is not None


def _is_guess(draft: _Draft, chosen: list[Part], others: list[_Draft]) -> bool:
    layer, votes = draft.layer, draft.votes
    if _is_definite(draft) or layer.is_for_all_code or votes.count_in(chosen):
        return False
    in_name = [languages.called(word) for word in words_of(layer.name)]
    if any(part.language in in_name or votes.spoken[part.language] > 1 for part in chosen):
        return False
    # A project's only layer is about the project, whatever it is called.
    return layer.is_one_spec or layer.package is not None or any(not other.layer.is_one_spec for other in others)


def _is_anothers(part: Part, draft: _Draft, others: list[_Draft]) -> bool:
    """A part that has a layer of its own is not also a broader layer's, unless that one says much of it."""
    if not _is_definite(draft) or draft.votes.for_parts([part]) > 0.25 * draft.votes.total:
        return False
    home = draft.folder or draft.layer.top
    homes = (other.folder or other.layer.top for other in others if other.choice.parts and not other.layer.is_one_spec)
    return any(is_within(part.root, other) and not is_within(home, other) for other in homes)


def _evidence(draft: _Draft, chosen: list[Part]) -> list[str]:
    layer, votes = draft.layer, draft.votes
    if not chosen:
        return []
    evidence = [layer.top_evidence] if layer.top_evidence else []
    holders = sorted({folder for part in chosen for folder in (part.root, *ancestors(part.root))})
    means = "its specs' names mean" if sides.of_name(layer.name) == Side.BOTH else "its name means"
    if namesakes := [draft.folder] if draft.folder else named_like(layer.name, holders):
        evidence.append(f"the layer is named like {shown(namesakes[0])}")
    elif layer.side == Side.FRONT and any(part.side != Side.BACK for part in chosen):
        evidence.append(f"{means} the front, and this source has pages or components")
    elif layer.side == Side.BACK and any(part.side != Side.FRONT for part in chosen):
        evidence.append(f"{means} the back, and this source is not an interface")
    named = votes.count_in(chosen) if draft.folder is None else votes.count_under(draft.folder)
    if named:
        evidence.append(f"{named:,} of the {votes.count:,} files and folders that its specs name are here")
    if spoken := sorted({part.language.name for part in chosen if votes.spoken[part.language]}):
        evidence.append(f"its specs speak of {' and '.join(spoken)}")
    if manifests := sorted({part.manifest for part in chosen if part.manifest}):
        more = f" and {len(manifests) - _LISTED:,} more" if len(manifests) > _LISTED else ""
        evidence.append(f"it is built by {', '.join(manifests[:_LISTED])}{more}")
    return evidence or ["this is the project's source"]
