"""From samples to named events, for one stream."""
