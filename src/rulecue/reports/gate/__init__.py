"""What `rulecue check` finds by holding the rules against the project's files, its history, and each other.

A warning fails somebody's build, so each needs evidence, and a fix that mends it. `reports.findings` gathers them.
"""
