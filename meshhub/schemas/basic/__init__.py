"""The six rules of `agboss hub`. They decide nothing alone, but scripts and acceptances hold their words."""
