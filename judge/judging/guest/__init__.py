"""Runs inside the sandbox around a problem's Python programs. Standard library only."""
