"""A site on disk: its settings, and one SQLite database of examples and models."""
