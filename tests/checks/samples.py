import re

LOGGING = "RULE-svc.\n\n- Log through the logger.\n  <!-- rulecue: forbid: \\bprint\\( -->\n- Keep it short."
MIGRATIONS = "RULE-db.\n\nNever edit a migration that has shipped.\n<!-- rulecue: frozen: db/migrations/** -->"


def places(text):
    """The file and line of each finding in what the model got."""
    return [(file, int(line or 0)) for file, line in re.findall(r'<spec-finding file="(.*?)"(?: line="(\d+)")?', text)]
