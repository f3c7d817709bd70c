"""Grids of models, settings and seeds: planning, tuning and running them, and reading what they found."""
