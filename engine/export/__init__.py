"""Taking results away: values as files, and runs as archives."""
