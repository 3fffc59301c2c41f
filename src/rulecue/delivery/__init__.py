"""Decides what an agent gets and composes it, as pure functions; and the ledger, which remembers."""
