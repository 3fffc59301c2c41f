"""Takes a rule's Markdown apart: into pieces that can be sent, sections that can be ranked, and words."""
