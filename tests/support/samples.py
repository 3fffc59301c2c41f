"""Rule texts that several test files use."""

LONG = "## Forbidden\n\n" + "".join(f"- Point {number} of the long rule.\n" for number in range(600))


def long_instructions(size, word="root", form="- {}\n"):
    """An instruction file of a little over `size` bytes, in which each line has its own LINE-word-part-number."""
    text, part = "# Working here\n", 0
    while len(text.encode()) < size:
        part += 1
        lines = (f"LINE-{word}-{part}-{line} is a thing that the team wants done in its own way." for line in range(10))
        text += f"\n## Part {part}\n\n" + "".join(map(form.format, lines))
    return text
