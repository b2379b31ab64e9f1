# snakemake --workflow-profile profiles/slurm
# Downloads, the verdicts and the report run where Snakemake does; all else is submitted.
executor: slurm
jobs: 50
default-resources:
  mem_mb: 1000
  runtime: 30 # Minutes.
  # slurm_account: your-account
  # slurm_partition: your-partition
latency-wait: 60
scheduler: greedy
rerun-incomplete: true
show-failed-logs: true
