"""Reads a cell of a Jupyter notebook."""

from __future__ import annotations

import json


def source_of(notebook: str, cell_id: str) -> str:
    """Empty if there is no such cell. One without an id of its own goes by its place, as `cell-0`."""
    try:
        cells = json.loads(notebook)["cells"]
        by_id = {cell.get("id", f"cell-{number}"): cell for number, cell in enumerate(cells)}
        return "".join(by_id[cell_id]["source"])
    except (ValueError, LookupError, TypeError, AttributeError):
        return ""
