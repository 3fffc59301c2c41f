from rulecue.reports.gate.repo import Repo

Ground = Repo
