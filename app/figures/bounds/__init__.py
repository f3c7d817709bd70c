"""The figures of the Bounds page. Each takes reports from `engine.bounds`."""
