"""Guesses from its words what a heading, a lead-in or a passage is for."""

from __future__ import annotations

import re
import unicodedata

from rulecue.rules.layout import INSISTENT, PLAIN, RULE_LIKE, RULES
from rulecue.rules.parse.heading_words import INSISTING, LANGUAGES, NEGATING

_FORBIDDING = "|".join(words.forbidding for words in LANGUAGES.values())
_DEMANDING = "|".join(words.demanding for words in LANGUAGES.values())
_RULE_LIKE = "|".join(words.rule_like for words in LANGUAGES.values())
_JUST_RULES = "|".join(words.just_rules for words in LANGUAGES.values())
_TOPIC = "|".join(words.topic for words in LANGUAGES.values())
_SCOPE = "|".join(words.scope for words in LANGUAGES.values())
_CHARACTERS_PER_MUST = 250
_MAX_TITLE = 200


def _words(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text).lower().replace("’", "'").replace("*", "").replace("`", "")
    # Numbers, emoji and emphasis come before the words.
    return re.sub(r"^[\W\d_]+|[\W_]+$", "", plain)


def of_heading(title: str) -> int:
    words = _words(title[:_MAX_TITLE])
    if re.search(_FORBIDDING, words) or re.search(_DEMANDING, words):
        return RULES
    return RULE_LIKE if re.search(_RULE_LIKE, words) else PLAIN


def only_says_rules(title: str) -> bool:
    """As "Rules" and "General rules" do. "Validation rules" may describe what the code does."""
    return bool(re.fullmatch(_JUST_RULES, _words(title[:_MAX_TITLE])))


def of_passage(text: str) -> int:
    musts = len(re.findall(INSISTING, text.lower().replace("’", "'")))
    return INSISTENT if musts * _CHARACTERS_PER_MUST >= max(len(text), 1) else PLAIN


def names_a_topic(title: str) -> bool:
    """As "Scenario: refunds" does."""
    return bool(re.match(rf"(?:{_TOPIC})\s*\d*\s*(?:[:—–.]|- )", _words(title[:_MAX_TITLE])))


def states_a_scope(title: str) -> bool:
    """As "1. Scope / Trigger" does."""
    return bool(re.match(_SCOPE, _words(title[:_MAX_TITLE])))


def negates(text: str) -> bool:
    """Whether what a heading or a lead-in introduces may be what not to do."""
    ending = text[-_MAX_TITLE:]
    return bool(re.search(_FORBIDDING, _words(ending)) or re.search(NEGATING, ending.lower().replace("’", "'")))
