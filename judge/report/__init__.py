"""Results as people and programs read them: the only code that formats anything."""
