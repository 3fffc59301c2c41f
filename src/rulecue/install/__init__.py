"""Changes other people's settings files, reversibly."""
