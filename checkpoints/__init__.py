"""The gallery: trained runs in the usual format, read-only and without optimiser state."""
