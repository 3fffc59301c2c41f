"""Asks the library of rules about a project, in this process."""

from rulecue.rules.library import Library


def governing(repo, path):
    return [match.rule.path for match in Library([str(repo.root)]).match([str(repo.root / path)])]
