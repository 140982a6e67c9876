"""Where samples come from: files of many kinds, and GNU Radio streams."""
