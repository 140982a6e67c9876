"""The named rules that decide which candidates are signals, and which belong together."""
