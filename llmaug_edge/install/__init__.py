"""Set up and check what a sensor depends on."""
