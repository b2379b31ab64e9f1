"""Beyond the paper: its advice on many label pairs, and our rankers against a tuned blend of classifiers."""
