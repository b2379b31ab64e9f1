"""Steps that draw figures from finished tables."""
