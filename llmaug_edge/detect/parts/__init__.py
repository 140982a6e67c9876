"""From cells over the floor to candidates, each a band over a stretch of time."""
