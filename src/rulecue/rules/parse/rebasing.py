"""Lets a sub-project's patterns be written from a folder above it too.

In `apps/site/`, patterns start at that folder, but authors also write `pages/**` as `apps/site/pages/**` or as
`site/pages/**`.
"""

from __future__ import annotations

import os

from rulecue.rules.globs import fold, name_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.rules.model import Directives, Glob, Pattern, Segment
    from rulecue.rules.project import Site


def also_from_above(pattern: Pattern, site: Site, depends_on: list[str]) -> Pattern:
    """Return a pattern with its other readings added. `depends_on` gains the paths whose existence decided that."""
    names = fold(site.prefix).split("/")[:-1]
    added: list[Glob] = []
    for (inexact, literal_segments, wildcards, characters), segments in pattern.globs:
        start = 1 if segments[0] is None else 0
        # A bare name is any file of that name, and only with a slash after it may it be the sub-project's own.
        if start and "/" not in pattern.written:
            continue
        for depth in range(len(names)):
            own = names[depth:]
            if depth == 0 and None in segments[start + 1 : start + len(own)]:
                # In `apps/**`, the stars take the rest of the way to `apps/site`.
                own = own[: segments.index(None, start + 1) - start]
            head, rest = segments[start : start + len(own)], segments[start + len(own) :]
            if not rest or not _names_folders(head, own, from_root=depth == 0):
                continue
            inner = os.path.join(site.folder, *site.prefix.split("/")[depth : depth + len(own)])
            if pattern.written.lstrip("!").startswith("**/") or not _means_inner(inner, rest, site, depends_on):
                spelled = [segment for segment in head if isinstance(segment, str)]
                rank = (inexact, literal_segments + len(spelled), wildcards, characters + len("/".join(own)) + 1)
                added.append((rank, rest))
            break
    if not added:
        return pattern
    return pattern.replace(portable=False, globs=sorted([*pattern.globs, *added], key=lambda glob: glob[0]))


def _means_inner(inner: str, rest: list[Segment], site: Site, depends_on: list[str]) -> bool:
    """Return whether a pattern means the inner folder of a layout such as `api/api/`, and not the outer one."""
    depends_on.append(inner)
    if not os.path.isdir(inner):
        return False
    if not isinstance(rest[0], str):
        return True
    in_inner, in_outer = os.path.join(inner, rest[0]), os.path.join(site.folder, rest[0])
    depends_on += [in_inner, in_outer]
    return os.path.exists(in_inner) or not os.path.exists(in_outer)


def _names_folders(head: list[Segment], folders: list[str], *, from_root: bool) -> bool:
    """Return whether a glob's first segments name these folders. `apps/*` names `apps/site`, but `*` does not."""
    if not isinstance(head[0], str) or not (from_root or isinstance(head[-1], str)):
        return False
    return all(segment is not None and name_matches(segment, name) for segment, name in zip(head, folders, strict=True))


def checks_also_from_above(directives: Directives, site: Site, depends_on: list[str]) -> Directives:
    """Return the directives with `also_from_above` applied to the patterns of their checks."""

    def rebased(patterns: tuple[Pattern, ...]) -> tuple[Pattern, ...]:
        return tuple(also_from_above(pattern, site, depends_on) for pattern in patterns)

    checks = (check.replace(frozen=rebased(check.frozen), within=rebased(check.within)) for check in directives.checks)
    return directives.replace(checks=tuple(checks))
