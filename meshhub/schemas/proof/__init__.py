"""Finds a value that some schemas allow and others reject, or proves that there is none.

A question is a set of claims, such as "meets the sender" and "fails the receiver". `formulas` turns each claim into a
formula of facts and choices. `cases` tries the choices, and `scalars`, `arrays` and `objects` build a value from the
facts of one case. `search` caches the answers and handles recursive schemas.
"""
