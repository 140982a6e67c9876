"""Turn a signal into an embedding that holds its modulation and timing, and little else."""
