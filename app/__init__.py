"""The interfaces: pages and the command line. They show what the engine computes."""
