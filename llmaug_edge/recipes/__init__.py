"""Recipes: small descriptions of signals, which are rendered, recognised and written as YAML."""
