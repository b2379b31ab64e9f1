"""Studies on generated data, where the best scorers are known."""
