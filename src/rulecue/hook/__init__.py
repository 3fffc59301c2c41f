"""Runs the hook. `process.py` reads an event, `pipeline.py` answers it, and `ledger.py` stores what was sent."""
