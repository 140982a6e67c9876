"""Every command and the Python API, timed beside their peers."""
