"""The six simple rules by which `agboss hub` compares schemas.

They never decide a verdict alone. They are kept because users' scripts and acceptances quote their messages.
"""
