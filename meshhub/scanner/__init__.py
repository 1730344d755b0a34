"""From files to typed objects and flat Arrow tables."""
