"""The ways that the rows of the views leave: a query's result, the prompt and an export."""
