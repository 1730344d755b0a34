"""`meshhub impact`: which applications and requests are reached if one application breaks."""
