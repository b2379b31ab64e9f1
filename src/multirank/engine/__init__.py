"""The pair engine: every pair's loss in linear time."""
