"""What a rule is, and which rules govern a file. `library` is the way in."""
