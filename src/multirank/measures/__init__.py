"""AUCs, their intervals, and the diagnosis of a set of labels."""
