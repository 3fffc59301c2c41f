"""What rulecue asks of the machine: git, checkouts, and its own state folder."""
