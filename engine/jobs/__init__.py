"""Training runs in worker processes, behind a bounded queue."""
