"""Problem folders and packages, loaded into one model. Loaders run nothing."""
