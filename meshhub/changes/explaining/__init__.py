"""Compares two groups: whether one is worse, where the difference arises, and who has it.

A group's *members*, which the SQL calls `units`, are either executions or whole requests.

`groups` says what is compared, and runs the SQL. `verdicts` judges the sums. `where` splits the change, with the help
of `durations` and `spending`. `search` finds slices in a sample, and `who` checks them against every member. `answers`
and `versions` put these to use.
"""
