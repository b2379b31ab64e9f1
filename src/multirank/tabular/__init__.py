"""From a table in a file to labels and features."""
