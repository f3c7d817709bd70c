"""The two families of slicing directions side by side: their samples, densities and speed."""
