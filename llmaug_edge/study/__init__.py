"""The augmentation study that `compare` runs. It needs the extra `train`."""
