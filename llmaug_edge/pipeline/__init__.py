"""The stages joined up: from files and streams to events, examples and models."""
