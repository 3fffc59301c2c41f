"""Tells a project's Trellis specs apart: indexes, guides, and the specs that reach no agent."""

from __future__ import annotations

from rulecue.commands.shared.workspace import Workspace
from rulecue.rules.model import Rule
from rulecue.rules.parse import reader
from rulecue.rules.parse.frontmatter import Document
from rulecue.rules.parse.scope import NO_PATTERNS

SPECS = ".trellis/spec/"


def trellis_specs(workspace: Workspace) -> list[Rule]:
    """Return the rules in the `.trellis/spec/` folders of the project and its sub-projects."""
    return [rule for rule in workspace.rules if rule.format == "trellis" and rule.path.startswith(rule.prefix + SPECS)]


def is_index(rule: Rule) -> bool:
    """Return whether a spec is named like one that only lists the others."""
    return rule.path.rpartition("/")[2].lower().partition(".")[0] in ("index", "readme")


def is_guide(rule: Rule) -> bool:
    """Return whether a spec is among Trellis's guides, which are about how to work and not about files."""
    return "guides" in rule.path.partition(SPECS)[2].split("/")


def is_opted_out(document: Document) -> bool:
    """Return whether a spec has `paths: []`. A bare `paths:` has only not been filled in yet."""
    return any(field.prose().startswith("[") for field in document.named("paths"))


def undelivered_specs(workspace: Workspace) -> list[Rule]:
    """Return the specs that no agent gets because they have no `paths` and are not searched.

    Indexes, guides, unfilled templates and specs with `paths: []` are not meant to be delivered, so they are left out.
    """
    found = []
    for rule in trellis_specs(workspace):
        if rule.unscoped != NO_PATTERNS or rule.is_active or rule.is_searched or is_index(rule) or is_guide(rule):
            continue
        document = reader.read_document(rule)
        if rule.size and not is_opted_out(document) and not reader.is_unfilled_template(document.body):
            found.append(rule)
    return found
