"""Which files have no rules, or too many, and the page that shows it."""
