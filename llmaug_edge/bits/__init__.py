"""The bits of keyed packets, read with no knowledge of their protocol."""
