"""A spec with two topics that share no word."""

TOPICS = """\
## Refunds

Call `issue_partial_refund` once for each ledger entry.

## Thumbnails

Scale with `resize_to_bounding_box`, and never enlarge a picture.
"""
