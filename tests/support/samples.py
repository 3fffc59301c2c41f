"""Rule texts that several test files use."""

LONG = "## Forbidden\n\n" + "".join(f"- Point {number} of the long rule.\n" for number in range(600))
