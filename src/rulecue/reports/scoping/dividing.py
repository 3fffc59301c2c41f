"""Divides a part between a front and a back layer, where one tree holds both."""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import cache

from rulecue.reports.paths import ancestors, below, is_within, join, name_of, parent, vocabulary
from rulecue.reports.scoping import sides
from rulecue.reports.scoping.languages import WEB
from rulecue.reports.scoping.parts import Part
from rulecue.reports.scoping.sides import Side
from rulecue.reports.scoping.votes import Votes

_ENOUGH_VOTES = 2
# With this share of the mentions of a folder, a layer governs it, though the other may as well.
_SHARE = 0.3
_TRUNK_SHARE = 0.7
# Deeper down, one mention of a file would cut its folder out of its neighbours.
_DEPTH = 2
_FOR_ALL = vocabulary("lib libs utils types shared common config constants i18n services api data schemas")


def files_of_side(part: Part, side: Side, ours: Votes, theirs: list[Votes]) -> list[str]:
    """A file goes by its path, or else by which layer's specs name its folder, or else by the side of the part."""

    enclave = sides.enclave(part.root, part.files)
    # One of an app's modules, such as its storage, may be wholly one layer's.
    has_interface = sides.has_interface(part.root, part.files)
    claims = [votes.for_parts([part]) for votes in (ours, *theirs)]
    if not has_interface and sum(claims) >= _ENOUGH_VOTES and max(claims) == sum(claims):
        return list(part.files) if ours.for_parts([part]) else []

    sizes = Counter(folder for path in part.files for folder in ancestors(path))
    # What holds most of the part, as `src/` does, is named by both layers and tells them apart nowhere.
    trunk = max((folder for folder, size in sizes.items() if size > _TRUNK_SHARE * len(part.files)), key=len)

    cousins = defaultdict(list)
    for folder in sizes:
        cousins[parent(parent(folder)), name_of(folder)].append(folder)

    @cache
    def is_ours_by_votes(folder: str) -> bool | None:
        if is_within(trunk, folder) or len(folder.split("/")) > len(trunk.split("/")) + _DEPTH:
            return None
        # What the specs show in `features/cart/data/` holds for `features/search/data/` too.
        for folders in ([folder], cousins[parent(parent(folder)), name_of(folder)]):
            for_us = sum(map(ours.for_folder, folders))
            for_all = for_us + sum(votes.for_folder(each) for votes in theirs for each in folders)
            if for_all >= _ENOUGH_VOTES:
                return for_us >= _SHARE * for_all
        return None

    def is_ours(path: str) -> bool:
        stated = sides.of_file(below(path, part.root))
        if stated != Side.BOTH:
            return stated == side
        for folder in ancestors(path):
            if is_within(folder, part.root) and (verdict := is_ours_by_votes(folder)) is not None:
                return verdict
        if enclave is not None:
            return is_within(path, enclave) == (side == Side.FRONT)
        branch = side_of_branch(below(path, trunk).partition("/")[0]) if is_within(path, trunk) else Side.BOTH
        if part.side == Side.BOTH:
            return branch in (side, Side.BOTH)
        # A native app keeps its screens apart from the rest, where a web app's folders all serve its pages.
        is_native_app = part.language != WEB and has_interface
        return side == (Side.BACK if is_native_app and branch == Side.BACK else part.side)

    @cache
    def side_of_branch(name: str) -> Side:
        """A folder with nothing of an interface in it is the back's, unless all may use it."""
        if name in _FOR_ALL or join(trunk, name) not in sizes:
            return Side.BOTH
        inside = (path for path in part.files if is_within(path, join(trunk, name)))
        return Side.FRONT if sides.has_interface(part.root, inside) else Side.BACK

    return [path for path in part.files if is_ours(path)]
