"""Figures of one cutout that need no network."""
