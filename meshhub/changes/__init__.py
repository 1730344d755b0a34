"""Finds when a figure moved. The modules here share these words.

slot       An hour of one application, or five minutes in a short hub, with the sums of what started in it.
subject    An application's executions, or its calls of one dependency.
signal     A number for each execution: 1 or 0 (a *share*, such as failures), or a logarithm (a *score*).
series     One signal of one subject, slot by slot. A *position* is the gap between two slots.
cut        A position at which the level moves. A *step* is one cut, and an *episode* is two, there and back.
evidence   The logarithm of how much likelier the data are with a cut than without.
factor     How many times more a sum varies than it would among independent executions. It divides evidence.
shift      A cut with its periods before and after. It becomes a change if the exact figures bear it out.
"""
