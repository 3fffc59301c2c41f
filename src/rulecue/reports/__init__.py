"""What the commands find out about a project's rules, and how they show it."""
