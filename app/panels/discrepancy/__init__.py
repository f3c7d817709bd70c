"""The controls and the views of the Discrepancy page."""
