"""Reads the text that the model gets."""

import re


def specs(text):
    return re.findall(r'<spec-context [^>]*spec="\.trellis/spec/(.*?)\.md"', text)


def index_of(entry):
    return f"<spec-index>\nThese rules also govern these files, and were not shown:\n- {entry}\n</spec-index>"


TOPICS = ("refund", "invoice", "coupon", "parcel", "basket", "review")


def shop_spec():
    """Return a document with a long section on each topic. Each has the text RULE-<topic>."""
    sections = []
    for name in TOPICS:
        points = "".join(f"- Step {number} of a {name} is logged as `{name}_{number}`.\n" for number in range(80))
        sections.append(f"## The {name}\n\nRULE-{name}.\n\n{points}")
    return "\n".join(sections)
