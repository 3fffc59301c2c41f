"""Layers that are about the work around the source: its tests, its delivery, its documents."""

from __future__ import annotations

import re
from dataclasses import dataclass

from rulecue.reports.paths import below, folders_of, is_within, join, vocabulary, words_of
from rulecue.reports.scoping import covering, languages, parts
from rulecue.reports.scoping.languages import SHELL
from rulecue.reports.scoping.layers import Layer, named_like
from rulecue.reports.scoping.specs import without_filler


@dataclass(frozen=True)
class Chore:
    subject: str
    # A layer is about it if its name has no other words than these.
    names: frozenset[str]
    # What such files are called. A match from the start of a path gives the pattern.
    shapes: dict[str, str]


_DELIVERY = Chore(
    "building and deploying",
    vocabulary("ci cd cicd deploy deployment devops ops infra infrastructure docker release github actions 部署 运维"),
    {
        r"(\.github/(?:workflows|actions)|\.circleci|\.buildkite)/": r"\1/**",
        r"(\.gitlab-ci\.yml|Jenkinsfile|azure-pipelines\.yml|\.goreleaser\.ya?ml)$": r"\1",
        r"(deploy|deployments?|[\w-]*infra(?:structure)?|ops|docker|k8s|helm|charts|terraform|ansible)/": r"\1/**",
        r"(?:.*/)?Dockerfile[^/]*$": "**/Dockerfile*",
        r"(?:.*/)?((?:docker-)?compose)[^/]*\.(ya?ml)$": r"**/\1*.\2",
    },
)
_TESTS = Chore(
    "tests",
    vocabulary("test tests testing unit integration e2e end 测试"),
    {
        r"(?:.*/)?(tests?|__tests__|e2e|integration_test)/": r"**/\1/**",
        r".*([._](?:test|spec)\.[a-z]+)$": r"**/*\1",
        r"(?:.*/)?test_[^/]*\.py$": "**/test_*.py",
        r".*(Tests?\.(?:cs|swift))$": r"**/*\1",
    },
)
_END_TO_END = Chore("end-to-end tests", _TESTS.names, {r"(?:.*/)?(e2e|cypress|playwright)/": r"**/\1/**"})
_DOCUMENTS = Chore(
    "documents",
    vocabulary("doc docs documentation 文档"),
    {r"((?:[^/]+/)?(?:docs?|documentation|docs-site))/.*\.(mdx?|rst)$": r"\1/**/*.\2", r"README\.md$": "README.md"},
)
# Each of these may as well be a folder of the source.
_ALSO_SOURCE = vocabulary("infra infrastructure integration ops actions release deployment github docker")
_PACKAGE_OF_DOCUMENTS = Chore("documents", _DOCUMENTS.names, {r".*\.(mdx?|rst)$": r"**/*.\1"})


def of_layer(layer: Layer, files: list[str]) -> Chore | None:
    words = set(without_filler(layer.name))
    if words <= _ALSO_SOURCE:
        source = (path for path in files if languages.of_file(path) not in (None, SHELL) and parts.is_ours(path))
        in_source = folders_of(source)
        at_top = {folder for folder in folders_of(files) if "/" not in folder} - in_source
        has_own_folder = any(words <= set(words_of(folder)) for folder in at_top)
        if named_like(layer.name, list(in_source)) and not has_own_folder:
            return None
    if words & {"e2e", "end"} and words <= _END_TO_END.names and patterns(_END_TO_END, files, layer.top):
        return _END_TO_END
    for chore in (_DELIVERY, _TESTS, _DOCUMENTS):
        if words and words <= chore.names:
            return _PACKAGE_OF_DOCUMENTS if chore is _DOCUMENTS and layer.top else chore
    return None


def patterns(chore: Chore, files: list[str], top: str) -> list[str]:
    """The patterns for those of the chore's files that the folder `top` has."""
    found = set()
    for path in (below(path, top) for path in files if is_within(path, top)):
        if not parts.is_ours(path.removeprefix(".") if chore is _DELIVERY else path):
            continue
        for shape, pattern in chore.shapes.items():
            if match := re.match(shape, path):
                found.add(join(covering.escaped(top), match.expand(pattern)))
                break
    return sorted(found)
