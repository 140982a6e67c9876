"""More training rows from few examples: channel effects on their IQ, and new points near their embeddings."""
