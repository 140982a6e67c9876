"""Find signals in time and frequency, and cut each one out."""
