"""From a site's examples to its next model."""
