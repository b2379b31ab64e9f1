# Snakemake loads this by itself.
cores: all
resources:
  mem_mb: 9000 # All jobs together, so that a 16 GB laptop will do.
  machine_share: 100 # No more training jobs than real cores, whatever --cores says: they would only slow each other.
default-resources:
  mem_mb: 600
scheduler: greedy
rerun-incomplete: true
nolock: true # The workflow holds its own lock, which a killed run does not leave behind.
show-failed-logs: true
