"""`meshhub signals serve`. Only `settings` can be imported without the `a2a` extra."""
