"""The hook: its process, the steps that an event takes, and the ledger."""
