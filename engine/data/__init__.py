"""Data sets: the built-in ones, downloads, and the split into training, validation and held-out parts."""
