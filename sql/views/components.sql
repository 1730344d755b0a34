-- One row per node and per tool of each of `workflows`.
-- key: application, workflow, is_tool, component, kind, server
--   application
--   workflow varchar: The workflow's name.
--   component varchar: The node's or the tool's name, as in `steps`.component and `tool_calls`.tool.
--   is_tool boolean: True for a tool, false for a node.
--   kind varchar: For a node: agent, router, action, workflow or another. For a tool: local or mcp.
--   server varchar: An MCP tool's server, or null.
select * from given.public_components
order by application, workflow, is_tool, component, kind, server
