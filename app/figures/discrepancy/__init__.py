"""The figures of the Discrepancy page."""
