"""Where samples come from: the user's paths, and live streams."""
