"""The controls and the views of the Bounds page."""
