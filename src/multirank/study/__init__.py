"""The reproduction: everything that the workflow's rules call."""
