"""The public SQL views, and the ways that their rows leave: a query's result, the prompt and an export."""
