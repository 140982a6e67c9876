"""Synthetic signals and channel effects, for pretraining, augmentation, the demo and tests."""
