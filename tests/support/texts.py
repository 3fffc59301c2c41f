"""Reads the text that the model gets."""

import re


def specs(text):
    return re.findall(r'<spec-context [^>]*spec="\.trellis/spec/(.*?)\.md"', text)
