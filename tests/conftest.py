import os

# Test processes share cores, and LightGBM's idle threads would otherwise spin on them.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
