"""Large hubs are cut into shards of whole requests. Each is resolved alone into facts, which the other queries read."""
