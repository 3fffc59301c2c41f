"""`json.loads` and `json.dumps` for the hook's path, straight from the C module that the json package wraps.

Importing the package takes half a start of Python, since it compiles regular expressions that it then does not use.
"""

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Options:
    """What the scanner asks of a json.JSONDecoder."""

    strict = True
    object_hook = object_pairs_hook = None
    parse_int = int
    parse_float = parse_constant = float


def loads(text: str) -> "Any":
    text = text.strip(" \t\r\n")
    try:
        value, end = _json.make_scanner(_Options)(text, 0)  # type: ignore[arg-type]
    except Exception:
        end = None
    if end == len(text):
        return value

    # The scanner cannot say what is wrong without the package.
    import json

    return json.loads(text)


def dumps(value: object) -> str:
    """ASCII only, and spaced as json.dumps does it."""
    sort_keys, skip_keys, allow_nan = False, False, True
    encode = _json.make_encoder(
        None, _refuse, _json.encode_basestring_ascii, None, ": ", ", ", sort_keys, skip_keys, allow_nan
    )
    return "".join(encode(value, 0))


def _refuse(value: object) -> None:
    raise TypeError(f"{type(value).__name__} is not JSON")
