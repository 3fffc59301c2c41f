"""The resident mode: the hook inside an MCP server that the host keeps running, so that no event starts a process."""
