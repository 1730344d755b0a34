"""Made-up hubs of any size: a mesh is described, its traffic simulated, and the same seed gives the same bytes."""
