"""All of SliceScope's computation. Import the part that you need; this package itself loads nothing."""
