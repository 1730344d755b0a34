"""What a hub lets people decide: the gate, impact, the difference of two hubs, and what to crystallize."""
