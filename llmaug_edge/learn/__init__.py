"""From embeddings to names: the classifier, its sense of novelty, and its scores."""
