"""Text that people write by hand: YAML files and quantities with units."""
