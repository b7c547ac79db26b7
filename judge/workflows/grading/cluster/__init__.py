"""Grading on Dask distributed. Only `client` and `station` import it."""
