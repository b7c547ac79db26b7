"""Start a command under limits, wait, report facts. Knows nothing of problems."""
