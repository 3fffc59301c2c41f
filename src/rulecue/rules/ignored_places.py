"""Which places of a project git ignores. Each checkout in it has its own say."""

from __future__ import annotations

import os

from rulecue.rules.ignores import Ignores
from rulecue.rules.project import below

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rulecue.rules.ignores import Ignored
    from rulecue.rules.project import Place


class IgnoredPlaces:
    def __init__(self, started_in: Sequence[str], *, store: bool) -> None:
        self._started_in = started_in
        self._store = store
        self._by_checkout: dict[str, Ignores] = {}
        self._exempt: dict[str, tuple[str, ...]] = {}
        self._found: dict[Place, Ignored | None] = {}

    def of_checkout(self, checkout: str) -> Ignores:
        if checkout not in self._by_checkout:
            self._by_checkout[checkout] = Ignores(checkout, store=self._store)
        return self._by_checkout[checkout]

    def why(self, place: Place, *, folder_if_missing: bool) -> Ignored | None:
        """The answer's `top` starts at the project's root."""
        if place not in self._found:
            checkout = place.checkouts[-1] if place.checkouts else ""
            ignores = self.of_checkout(below(place.root, checkout[:-1]) if checkout else place.root)
            path, found = place.path[len(checkout) :], None
            if ignores.may_ignore(path, place.ignoring[len(checkout) :]) and not self.is_exempt(place.root, place.path):
                found = ignores.why_on_disk(path, folder_if_missing=folder_if_missing)
            self._found[place] = found.replace(top=checkout + found.top) if found else None
        return self._found[place]

    def is_exempt(self, root: str, path: str) -> bool:
        """Whether the host was started in an ignored folder that holds this path. There it is no build output."""
        if root not in self._exempt:
            inside = os.path.join(root, "")
            starts = [os.path.join(os.path.realpath(folder), "") for folder in self._started_in]
            paths = [start[len(inside) :].replace(os.sep, "/") for start in starts if start.startswith(inside)]
            found = [self.of_checkout(root).whole_folder(start, "any") for start in paths if start]
            self._exempt[root] = tuple([ignored.top + "/" for ignored in found if ignored])
        return path.startswith(self._exempt[root])
