"""MCP tool lists and A2A agent cards, in each form that the protocols and their SDKs write."""
