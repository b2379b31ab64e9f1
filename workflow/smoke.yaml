# Every rule on a few rows, to show that the workflow runs. Its numbers mean nothing.
results_dir: results/smoke
reference_dir: results/smoke/reference
download: false
generate_missing: true

datasets:
  banking: {max_rows: 2000, split: {trials: 2}}
  mslr: {max_rows: 2000, split: {trials: 2}}
  helpsteer: {max_rows: 300, split: {trials: 2}}
  census: {max_rows: 600}
  drugs: {max_rows: 400}
  myocardial: {max_rows: 400}

# The others differ from these only in their settings.
only: [banking, banking_lightgbm, banking_prior, mslr, helpsteer_threshold, synthetic]

experiments:
  banking_lightgbm: {params: {n_estimators: 12}}
  mslr_lightgbm: {params: {n_estimators: 12}}
  mslr: {ablation: false, pareto: false}

synthetic:
  params: {n_estimators: 12}
  best: {angles: [90], taus: [5, 20, inf], priors: [0.5, 0.9]}
  trained: {angles: [90], taus: [5, 20], priors: [0.5, 0.9], train_rows: 500, trials: 2}
  size: {points: [[90, 5, 0.9]], train_rows: [300, 1000], trials: 2}
  labels: {label_counts: [2, 4], train_rows: 500, trials: 2}
  dictatorship: {taus: [inf], ratios: [0.5, 2], train_rows: 500, trials: 2}
  propositions: {draws: 5}

suite:
  seeds: [0]
  tasks: {mslr: {trials: 1}, drugs: {trials: 1}, myocardial: {trials: 1}}
  label_pairs:
    datasets: {drugs: {labels: [cannabis, heroin, nicotine]}, myocardial: {labels: [angina, death]}}
    models: {linear: [{l2: 0.1}], lightgbm: [{n_estimators: 8}]}
