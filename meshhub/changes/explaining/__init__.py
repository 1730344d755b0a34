"""Compares two groups of requests: whether one is worse, where the difference arises, and who has it.

`groups` says what is compared, and runs the SQL. `verdicts` judges the sums. `where` splits the change, with the help
of `durations` and `spending`. `search` finds slices in a sample, and `who` checks them against every request.
`answers` and `versions` put these to use.
"""
