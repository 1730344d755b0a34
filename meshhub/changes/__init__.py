"""Finds when a figure moved. The modules here share these words.

slot       An hour of one subject, with the sums of what started in it. It is five minutes if the subject spans under
           three days, and several hours if it spans over 3,000.
subject    An application's executions, or its calls of one dependency.
signal     A number for each execution: 1 or 0 (a *share*, such as failures), or a logarithm (a *score*).
series     One signal of one subject, slot by slot. A *position* is the gap between two slots.
cut        A position at which the level moves. A *step* is one cut, and an *episode* is two, there and back.
evidence   The logarithm of how much likelier the data are with a cut than without.
factor     How many times more a sum varies than it would among independent executions. It divides evidence.
           The code also calls it `noise`, and `explaining` calls it the design effect.
shift      A cut with its periods before and after. It becomes a change if the exact figures bear it out.
echo       A rise in a caller's failures that is too small to be found alone, but follows its receiver's shift.
mix        A figure that moved only because the workflows' shares of the traffic did.
rhythm     Hours that stand out every night or every weekend. A *batch* is a workflow that runs in only a few hours.
"""
