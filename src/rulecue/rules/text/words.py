"""Splits text into the words by which sections are ranked, the same way for a rule and for a change."""

import re
import unicodedata
import zlib
from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import chain

from rulecue.rules.text.body import WordIndex

# By the number of a word, the sections of one rule that have it and its weight in each.
Postings = dict[int, tuple[Sequence[int], Sequence[int]]]

# The weight that `index` gives a word that occurs once in a section of the usual length.
ONCE = 100

# BM25's two constants: how soon a repeated word stops counting, and how much a long section is marked down. The usual
# length is fixed, and not the mean of the project, so that each file can be weighed once and by itself.
_SATURATION, _LENGTH_PENALTY, _USUAL_WORDS = 1.2, 0.9, 400

# Anything longer is data, such as an encoded image, and no name.
_LONGEST_TOKEN = 200
_CHINESE_OR_JAPANESE = "\u3040-\u30ff\u3400-\u9fff"


def words_in(text: str) -> set[str]:
    """Return the distinct words of a text."""
    return {word for token in set(_tokens(text)) for word in _words_of(token)}


def index(texts: Iterable[str]) -> WordIndex:
    """Return which of a rule's sections have each word, and how much the word counts in each."""
    rows = []
    for section, text in enumerate(texts):
        counts = Counter(chain.from_iterable(map(_words_of, _tokens(text))))
        # Repeats add less and less, and a long section counts less.
        damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * counts.total() / _USUAL_WORDS)
        weights = {count: round(ONCE * count * (_SATURATION + 1) / (count + damping)) for count in set(counts.values())}
        rows += [(number_of(word), section, weights[count]) for word, count in counts.items()]
    rows.sort()
    return WordIndex(*(array("I", [row[column] for row in rows]).tobytes() for column in range(3)))


def look_up(words: WordIndex, numbers: Collection[int]) -> Postings:
    """Return the postings of those of these words that a rule has."""
    own, sections, weights = array("I", words.numbers), array("I", words.sections), array("I", words.weights)
    postings: Postings = {}
    # Searching for each word is quicker while they are few, and else one pass over the rule's own words is.
    for number in numbers if len(numbers) * 20 < len(own) else set(numbers).intersection(own):
        start = bisect_left(own, number)
        if start < len(own) and own[start] == number:
            end = bisect_right(own, number, start)
            postings[number] = sections[start:end], weights[start:end]
    return postings


def number_of(word: str) -> int:
    """Return the checksum that stands for a word."""
    return zlib.crc32(word.encode("utf-8", "surrogatepass"))


def names_of(path: str) -> list[str]:
    """Return the words by which a section can name a file: its path and each ending of it, the longest first."""
    names = unicodedata.normalize("NFKC", path).split("/")
    return [_file_word(token) for start in range(len(names)) for token in _tokens("/".join(names[start:]))[-1:]]


def _tokens(text: str) -> list[str]:
    """Return the names and paths in a text. Chinese has no spaces, so a change of script ends a token too."""
    if text.isascii():
        return re.findall(r"[\w./-]+", text, re.ASCII)
    text = unicodedata.normalize("NFKC", text)
    return re.findall(r"[\w./-]+", re.sub(f"[{_CHINESE_OR_JAPANESE}]+", r" \g<0> ", text))


def _file_word(token: str) -> str:
    return token.strip("./-").lower()


@lru_cache(maxsize=1 << 16)
def _words_of(token: str) -> list[str]:
    if "\u3040" <= token[0] <= "\u9fff":
        return [token[start : start + 2] for start in range(len(token) - 1)]
    if len(token) > _LONGEST_TOKEN:
        return []
    words = []
    names = [name for name in token.replace("/", ".").replace("-", ".").split(".") if name]
    for name in names:
        parts = [_singular(part.lower()) for part in _parts_of(name)]
        words += [part for part in parts if len(part) > 1 and not part.isdigit()]
        if len(parts) > 1:
            # Joined without underscores, so that `page_size` in a rule meets `pageSize` in the code.
            words.append("".join(parts))
    if len(names) > 1 and "." in token.strip("."):
        words.append(_file_word(token))
    return words


def _parts_of(name: str) -> list[str]:
    """Split an identifier at underscores, digits and changes of case."""
    if name.isalpha() and (name[1:].islower() or not name.isascii()):
        return [name]
    return re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+", name)


def _singular(word: str) -> str:
    if len(word) > 3 and word.endswith("s") and not word.endswith("ss"):
        return word[:-1]
    return word
