"""Reads the text that the model gets."""

import re


def specs(text):
    return re.findall(r'<spec-context [^>]*spec="\.trellis/spec/(.*?)\.md"', text)


def index_of(entry):
    return f"<spec-index>\nThese rules also govern these files, and were not shown:\n- {entry}\n</spec-index>"
