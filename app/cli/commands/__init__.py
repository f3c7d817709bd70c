"""One module a command. Each imports the engine inside its function, so that `--help` loads no torch."""
