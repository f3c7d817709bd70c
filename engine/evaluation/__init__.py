"""Figures of merit for a run."""
