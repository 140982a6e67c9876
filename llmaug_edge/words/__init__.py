"""From a description in words to a recipe."""
