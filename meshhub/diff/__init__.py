"""`meshhub diff`: what differs between two hubs. Figures are rates and ranks, never totals, so periods compare."""
