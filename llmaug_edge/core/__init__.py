"""What every stage shares: samples, events, errors, units and small array operations."""
