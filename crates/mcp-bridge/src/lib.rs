//! Serves the actions as MCP tools.
