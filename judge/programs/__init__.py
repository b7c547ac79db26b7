"""Languages, toolchains, building, and the content-addressed cache."""
