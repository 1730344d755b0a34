"""The map of applications and the calls between them."""
