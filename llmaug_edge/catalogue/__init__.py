"""Say what kind of signal a cutout is, from the recipes of the catalogue."""
