"""The `slicescope` command."""
