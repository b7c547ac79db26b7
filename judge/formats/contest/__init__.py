"""Contests: contest.yaml, and submissions in folders, a zip or a log. Nothing here runs."""
