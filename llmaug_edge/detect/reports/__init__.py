"""A closer look at each finished signal: its channels, edges, bursts, figures and cutout."""
