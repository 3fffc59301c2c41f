"""Reads the hooks that `init` registered."""

from rulecue.install import hosts, settings
from rulecue.install.json_text import JsonText


def registered(repo, host):
    path = hosts.get(host).registration(str(repo.root)).path
    with open(path, encoding="utf-8-sig") as file:
        return list(settings.handlers(JsonText(file.read(), comments=True)))
