"""Replay files, shared between processes."""
