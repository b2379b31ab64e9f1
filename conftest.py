from importlib.util import find_spec

# Doctests import every module, and PyTorch is an extra.
collect_ignore = [] if find_spec("torch") else ["src/multirank/torch.py"]
