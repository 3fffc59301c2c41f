"""Chooses the parts that one layer is about: its side first, then its languages, then its roots."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

from rulecue.reports.paths import ancestors, is_within, name_of, parent, words_of
from rulecue.reports.scoping import languages, sides
from rulecue.reports.scoping.languages import WEB, Language
from rulecue.reports.scoping.layers import Layer, named_like
from rulecue.reports.scoping.parts import Part, Role
from rulecue.reports.scoping.sides import Side
from rulecue.reports.scoping.votes import Votes

# Below this weight of mentions, the specs have not said where the layer is.
ENOUGH_VOTES = 4
# Against the leading language, and the leading part, what another must have to count too.
_SECOND_LANGUAGE = 0.4
_SECOND_PART = 0.08
_NO_SUCH_SIDE = (
    r"\b(?:no|not have an?|not contain an?|without an?) (?:\w+ ){{0,2}}{english}\b(?! (?:tests?|changes?|code in))"
    r"|(?:没有|无|不包含|不含|不涉及)(?:独立的?|传统的?|任何)?{chinese}|\bnot applicable\b|不适用"
)
_DISCLAIMERS = {
    Side.FRONT: re.compile(_NO_SUCH_SIDE.format(english="front-?end", chinese="前端"), re.IGNORECASE),
    Side.BACK: re.compile(_NO_SUCH_SIDE.format(english="back-?end", chinese="后端"), re.IGNORECASE),
}


@dataclass(frozen=True)
class Choice:
    parts: list[Part]
    # Its tests and scripts, and small neighbours of the same kind that the specs pass over.
    margin: list[Part]


def choose(layer: Layer, parts: list[Part], votes: Votes, rivals: list[Layer]) -> Choice:
    """`rivals` are the other layers that could be about these parts."""
    is_alone = all(other.is_unfilled for other in rivals)
    fitting = _of_its_side(layer, parts, votes, is_alone=is_alone)
    if not fitting and not rivals and layer.top:
        # A package's only layer is about the package, whatever it is called.
        fitting = parts
    eligible = [part for part in fitting if part.role == Role.MAIN or _is_much_named(part, fitting, votes)]
    if not eligible and not layer.is_unfilled and (is_alone or layer.side == Side.BACK):
        # A project that is only scripts.
        eligible = [part for part in fitting if part.role == Role.SUPPORT and (is_alone or votes.for_parts([part]))]
    if not eligible and layer.side == Side.FRONT:
        # Where there is no other front, `public/` is written by hand and not built.
        eligible = [part for part in fitting if name_of(part.root) == "public" and part.side == Side.FRONT]
    if not eligible and layer.side != Side.BOTH and not layer.is_unfilled and not _disclaims(layer):
        # Where there is nothing else in the specs' language, `website/` or `demo/` is the product.
        eligible = [part for part in fitting if part.manifest and votes.spoken[part.language] > 1]
    if not eligible:
        return Choice([], [])
    namesakes = _namesakes(layer, eligible)
    spoken = _languages(layer, eligible, namesakes, votes)
    chosen = _roots([part for part in eligible if part.language in spoken], namesakes, votes)

    size = sum(len(part.files) for part in chosen)
    others = [part for part in parts if part.language in spoken and part not in chosen]
    margin = [part for part in others if _is_margin(part, chosen, fitting, votes, size)]
    return Choice(chosen, margin)


def _of_its_side(layer: Layer, parts: list[Part], votes: Votes, *, is_alone: bool) -> list[Part]:
    if layer.side == Side.BOTH:
        return parts
    fitting = [part for part in parts if part.side in (layer.side, Side.BOTH) or _is_under_namesake(layer, part)]
    if layer.is_unfilled:
        return fitting
    # Trellis starts every project with `frontend` and `backend`, and teams bend them: to a terminal interface, to an
    # app's storage, to a library. Then the specs name next to nothing on the side that the layer is called.
    main = [part for part in fitting if part.role == Role.MAIN]
    elsewhere = [part for part in parts if part not in fitting]
    needed = ENOUGH_VOTES if main else ENOUGH_VOTES / 2
    is_bent = votes.for_parts(elsewhere) >= needed and votes.for_parts(main) < 0.15 * votes.for_parts(parts)
    if is_bent and (main or not _disclaims(layer)):
        return parts
    if main or _disclaims(layer):
        return fitting
    if is_alone:
        return parts
    return fitting + [part for part in elsewhere if layer.side == Side.FRONT and _has_its_interface(part, votes)]


def _has_its_interface(part: Part, votes: Votes) -> bool:
    """A desktop or terminal program has its `ui/` in the language of the rest, and no pages to show for it."""
    is_meant = votes.spoken[part.language] or votes.for_parts([part])
    return bool(is_meant) and sides.has_interface(part.root, part.files)


def _disclaims(layer: Layer) -> bool:
    """Whether the specs open by saying that the project has no such side, and go on to say little else."""
    written = [spec for spec in layer.specs if not spec.is_unfilled]
    disclaimed = any(_DISCLAIMERS[layer.side].search(spec.text[:800]) for spec in written)
    return disclaimed and sum(len(spec.text) for spec in written) < 1200 * len(written)


def _is_much_named(part: Part, rivals: list[Part], votes: Votes) -> bool:
    return votes.for_parts([part]) >= max(ENOUGH_VOTES, 0.4 * votes.for_parts(rivals))


def _is_under_namesake(layer: Layer, part: Part) -> bool:
    """A server's own pages are in `backend/` too, but are not what a `backend` layer is about."""
    is_inside = bool(named_like(layer.name, [part.root, *ancestors(part.root)]))
    return is_inside and (layer.side == Side.FRONT or part.language != WEB)


def _namesakes(layer: Layer, parts: list[Part]) -> list[Part]:
    return [part for part in parts if named_like(layer.name, [part.root, *ancestors(part.root)])]


def _languages(layer: Layer, parts: list[Part], namesakes: list[Part], votes: Votes) -> set[Language]:
    present = {part.language for part in parts}
    in_name = {
        language for word in words_of(layer.name) if (language := languages.called(word)) in present and language
    }
    # In `node-agent` and `go-live`, the specs show that the word means something else.
    if in_name and (any(votes.spoken[each] for each in in_name) or not any(votes.spoken[each] for each in present)):
        return in_name

    named = {each: votes.for_parts(part for part in parts if part.language == each) for each in present}
    spoken = {each: float(votes.spoken[each]) for each in present}
    sizes: Counter[Language] = Counter()
    # Without a word from the specs, a server in Go is likelier to be the back than the routes of a web app are.
    for part in namesakes or [part for part in parts if part.side == layer.side] or parts:
        sizes[part.language] += len(part.files)
    # The more the specs say, the less it counts what the project is mostly written in.
    for_size = 0.6 if namesakes else 1 / (2 + sum(named.values()) + sum(spoken.values()))
    scores = {}
    for each in present:
        from_specs = named[each] / (sum(named.values()) + 2) + spoken[each] / (sum(spoken.values()) + 2)
        if sum(spoken.values()) >= 2 and not spoken[each]:
            from_specs /= 2
        scores[each] = from_specs + for_size * sizes[each] / sizes.total()
    return {each for each in present if scores[each] >= _SECOND_LANGUAGE * max(scores.values())}


def _roots(parts: list[Part], namesakes: list[Part], votes: Votes) -> list[Part]:
    namesakes = [part for part in namesakes if part in parts]
    if votes.for_parts(parts) < ENOUGH_VOTES:
        return namesakes or parts
    most = max(votes.for_parts([part]) for part in parts)
    # Beside a folder of the layer's own name, another root needs more than a passing mention.
    needed = max(1.0, most * (3 * _SECOND_PART if namesakes else _SECOND_PART))
    named = [part for part in parts if part in namesakes or votes.for_parts([part]) >= min(needed, most)]
    families = {(part.family, part.language) for part in named if part not in namesakes}
    # Specs show a service or two by way of example.
    shelves = Counter(_shelf(part) for part in named if part not in namesakes)
    alike = {shelf for shelf, number in shelves.items() if shelf and (number > 1 or name_of(shelf) == "services")}
    return [
        part for part in parts if part in named or (part.family, part.language) in families or _shelf(part) in alike
    ]


def _shelf(part: Part) -> str:
    """The folder in which a package without an interface stands among its kind. Apps have little in common."""
    return (
        parent(part.root) if part.side == Side.BACK and name_of(parent(part.root)) in ("services", "packages") else ""
    )


def _is_margin(part: Part, chosen: list[Part], fitting: list[Part], votes: Votes, size: int) -> bool:
    if part.role == Role.SUPPORT:
        shares_manifest = any(part.manifest == each.manifest or part.family == each.family for each in chosen)
        is_stated_otherwise = part.side == Side.FRONT and part not in fitting
        return (shares_manifest or votes.for_parts([part]) >= 1) and not is_stated_otherwise
    if part.role == Role.ASIDE or len(part.files) * 2 > size:
        return False
    if part in fitting:
        return part.side != Side.BOTH and not any(is_within(each.root, part.root) for each in chosen)
    # Types and helpers that a front shares with its server have no pages, and so look like a back.
    return part.side == Side.BACK and sides.of_name(name_of(part.root)) != Side.BACK and votes.for_parts([part]) >= 2
