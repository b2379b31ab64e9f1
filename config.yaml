# Every experiment, as data. workflow/schemas/config.schema.yaml describes each key, and checks this file.

data_dir: data # Looked in first: a folder for each data set. Never written to.
results_dir: results
download_dir: null # null: the user's cache folder, so that downloads outlive a checkout.
reference_dir: null # null: results/reference beside the Snakefile.
download: true
require_data: false # true: fail, rather than go on without a data set.
generate_missing: false # true: stand generated files in for missing ones. The smoke run does this.
network: {timeout: 30, attempts: 3, backoff: 2}
seed: 0
only: null # A list of experiments, of your own data sets, or `synthetic`, to run instead of all.
style: {width: 3.25, font: DejaVu Sans, font_size: 7, titles: false} # The width is a column's, in inches.

datasets:
  # Your own table gets tables, sweeps and a part of the report from a few lines:
  #
  # shop:
  #   file: data/shop.csv
  #   labels: {bought: bought, liked: rating>=4}
  #   ignore: [customer_id]

  banking:
    title: Banking
    labels: {mortgage: housing, loan: loan}
    scaling: standard
    split: {scheme: random, trials: 25, test_share: 0.3}
    source:
      api_url: https://archive.ics.uci.edu/api/dataset
      id: 222
      sha256: 94a5cb4b7d461dab12f7f6123723054911fbdd28d84a2c4ec92378af019be686
    published: # Each label's AUC, Diff and Min.
      mortgage: [0.637, 0.523, 0.113, 0.523]
      loan: [0.550, 0.573, 0.023, 0.550]
      laa: [0.616, 0.562, 0.054, 0.562]
      loa: [0.626, 0.555, 0.071, 0.555]

  mslr:
    title: MSLR
    labels: {click: feature_134>0, relevance: grade>=1}
    group: qid
    scaling: log
    caveat: MSLR's two labels were chosen, among six definitions, to resemble the published table.
    split: {scheme: rotate, by: part, trials: 5}
    source:
      urls: ["https://1drv.ms/u/s!AtsMfWUz5l8nbXGPBlwD1rnFdBY"]
      sha256: # The WEB30K and WEB10K archives.
        - 08cb7977e1d5cbdeb57a9a2537a0923dbca6d46a76db9a6afc69e043c85341ae
        - 2902142ea33f18c59414f654212de5063033b707d5c3939556124b1120d3a0ba
      mirror: # Tried last: a third party's copy of WEB10K, which must have the official counts.
        endpoint: null # null: HF_ENDPOINT, or huggingface.co.
        repo: philipphager/MSLR-WEB10k
        revision: main
        rows: {train: 6000, validation: 2000, test: 2000}
        documents: {train: 723412, validation: 235259, test: 241521}
    official_sha256: # WEB30K's Fold1: train, vali and test.
      - 40b8eee4d1221cf8205e81603441c1757dd024a3baac25a47756210b03c031d6
      - 7647834b84c849a61e5cf3c999a2f72a4785613286fd972a5615e9fcb58f94d8
      - 9a4668fd2615e6772d2e5c4d558d084b2daaf2405571eaf3e4d0526f4da096c7
    published:
      click: [0.74, 0.61, 0.13, 0.61]
      relevance: [0.70, 0.67, 0.03, 0.67]
      laa: [0.73, 0.68, 0.05, 0.68]
      loa: [0.73, 0.67, 0.06, 0.67]

  helpsteer:
    title: HelpSteer
    labels:
      coherence: coherence>=4
      helpfulness: helpfulness>=4
      correctness: correctness>=4
      complexity: complexity>=4
      verbosity: verbosity>=4
    features: [response, prompt_overlap, log_response_words, log_prompt_words]
    text: [response]
    scaling: standard
    split: {scheme: folds, by: prompt_id, trials: 5}
    source:
      endpoint: null
      repo: nvidia/HelpSteer
      revision: 3ca5d59c1bc1080af195b4254e7407db60b6f450
      rows: {train: 35331, validation: 1789}

  # These three belong to the target `suite`. Their modules name their labels.
  census:
    source:
      url: https://archive.ics.uci.edu/static/public/117/census+income+kdd.zip
      sha256: 54fd206becffcfaf099544c3938c681d64a65709800c94c00a4fba0a00df10c9
  drugs:
    source:
      url: https://archive.ics.uci.edu/static/public/373/drug+consumption+quantified.zip
      sha256: 0fb006913b8ecde52560dd04e4b8d10c75aad938d337a9e7e11fcab7dd1f6993
  myocardial:
    source:
      url: https://archive.ics.uci.edu/static/public/579/myocardial+infarction+complications.zip
      rows: 1700 # No checksum is published.
      priors: {atrial_fibrillation: 0.10, pulmonary_oedema: 0.09, chronic_heart_failure: 0.23, death: 0.16}

# Each gives results/tables/NAME.csv and .tex. `params` go to the ranker.
experiments:
  banking:
    title: Banking, linear, trained at a mortgage prior of 0.9
    dataset: banking
    model: linear
    params: &banking_params {l2: 0.000001}
    features: &banking_features [age, balance, day, duration, campaign, pdays, previous, "y"]
    train_prior: 0.9
    caveat: &banking_caveat The protocol at a prior of 0.9 was chosen, among 39 variants, to resemble the published table.
    claim: 1
    ablation: true
    pareto: true
  banking_natural:
    title: Banking, linear, natural priors
    dataset: banking
    model: linear
    params: *banking_params
    features: *banking_features
    claim: 1
  banking_lightgbm:
    title: Banking, LightGBM on all columns, natural priors
    dataset: banking
    model: lightgbm
    params: &tree_params {preset: lightgbm} # LightGBM's own defaults, whatever the library's become.
    claim: 1
  banking_prior:
    title: Banking, linear, by training prior
    dataset: banking
    model: linear
    params: *banking_params
    features: *banking_features
    train_prior: [0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95]
    sweep: true
  banking_loan_prior:
    title: Banking, linear, by training prior of loan
    dataset: banking
    model: linear
    params: *banking_params
    features: *banking_features
    prior_of: loan
    train_prior: [0.03, 0.08, 0.16, 0.5]
    sweep: true
  banking_size:
    title: Banking, linear, by size at a training prior of 0.9
    dataset: banking
    model: linear
    params: *banking_params
    features: *banking_features
    train_prior: 0.9
    caveat: *banking_caveat
    train_rows: [1000, 2000, 4000, 8000, 16000, all]
    sweep: true

  mslr:
    dataset: mslr
    model: linear
    params: &mslr_params {l2: 0.01}
    claim: 2
    ablation: true
    pareto: true
  mslr_lightgbm:
    dataset: mslr
    model: lightgbm
    params: *tree_params
    claim: 2
  mslr_threshold:
    title: MSLR, linear, by relevance threshold
    dataset: mslr
    model: linear
    params: *mslr_params
    second_label:
      relevance: [grade>=1, grade>=2, grade>=3, grade>=4]
    sweep: true

  helpsteer:
    title: HelpSteer, linear, coherence against each other label
    dataset: helpsteer
    model: linear
    second_label: &helpsteer_pairs
      helpfulness: [helpfulness>=4]
      correctness: [correctness>=4]
      complexity: [complexity>=4]
      verbosity: [verbosity>=4]
    claim: 3
  helpsteer_lightgbm:
    title: HelpSteer, LightGBM, coherence against each other label
    dataset: helpsteer
    model: lightgbm
    params: *tree_params
    second_label: *helpsteer_pairs
    claim: 3
  helpsteer_all:
    title: HelpSteer, linear, all five labels
    dataset: helpsteer
    model: linear
  helpsteer_all_lightgbm:
    title: HelpSteer, LightGBM, all five labels
    dataset: helpsteer
    model: lightgbm
    params: *tree_params
  helpsteer_threshold:
    title: HelpSteer, linear, by the second label's threshold
    dataset: helpsteer
    model: linear
    second_label:
      helpfulness: [helpfulness>=1, helpfulness>=2, helpfulness>=3, helpfulness>=4]
      correctness: [correctness>=1, correctness>=2, correctness>=3, correctness>=4]
      complexity: [complexity>=1, complexity>=2, complexity>=3, complexity>=4]
      verbosity: [verbosity>=1, verbosity>=2, verbosity>=3, verbosity>=4]
    sweep: true
    claim: 3

# Rows for every table, beside each label alone, laa, loa and maxmin.
objectives: {}

# Rows of the ablation tables. Each family is one job.
ablations:
  surrogates:
    laa_hinge: {kind: laa, surrogate: hinge, title: "LaA, hinge"}
    loa_hinge: {kind: loa, surrogate: hinge, title: "LoA, hinge"}
    laa_squared_hinge: {kind: laa, surrogate: squared_hinge, title: "LaA, squared hinge"}
    loa_squared_hinge: {kind: loa, surrogate: squared_hinge, title: "LoA, squared hinge"}
  aggregations:
    laa_uniform: {kind: laa, cost: uniform, title: "LaA, uniform cost"}
    laa_product: {kind: laa, how: product, title: "LaA, product"}
    loa_2_1: {kind: loa, weights: [2, 1], title: "LoA (2, 1)"}
    loa_1_2: {kind: loa, weights: [1, 2], title: "LoA (1, 2)"}
  pointwise:
    pointwise_regression: {kind: pointwise, how: regression, title: Regression on the sum}
    pointwise_laa: {kind: pointwise, how: summed_chances, title: "Classifiers, Prop. 5.4"}
    pointwise_loa: {kind: pointwise, how: weighted_chances, title: "Classifiers, Prop. 5.2"}

synthetic:
  params: {preset: lightgbm, num_leaves: 15} # For the trained rankers, which are LightGBM.
  best:
    angles: [45, 90, 135]
    taus: [1, 5, 20, 50, inf] # inf: certain labels.
    priors: [0.5, 0.6, 0.7, 0.8, 0.9, 0.95]
  trained:
    angles: [45, 90, 135]
    taus: [1, 5, 20, 50]
    priors: [0.5, 0.6, 0.7, 0.8, 0.9, 0.95]
    train_rows: 10000
    trials: 4
  size:
    points: [[45, 5, 0.7], [90, 20, 0.6], [135, 5, 0.9]] # Angle, tau and prior.
    train_rows: [300, 1000, 3000, 10000, 30000, 100000]
    trials: 5
  labels:
    label_counts: [2, 4, 8, 12, 16]
    angle_range: [90, 0] # The labels' angles and priors are spread evenly over these ranges.
    prior_range: [0.5, 0.9]
    tau: 5
    train_rows: 10000
    trials: 5
  dictatorship:
    angle: 90
    prior: 0.8
    taus: [inf, 20, 5]
    ratios: [0.25, 0.5, 0.8, 0.95, 1.05, 1.25, 2, 4]
    train_rows: 10000
    trials: 5
  propositions:
    draws: 200

suite:
  seeds: [0, 1, 2] # Each shuffles the five folds anew.
  tasks: # `trials` runs only the first folds. `sample: [n, m]` draws n of the first m rows.
    banking: {dataset: banking, trials: 2}
    mslr: {dataset: mslr}
    census: {dataset: census, sample: [50000, 199523], trials: 2}
    drugs: {dataset: drugs, labels: [cannabis, cocaine, ecstasy, heroin, nicotine]}
    myocardial: {dataset: myocardial, labels: [atrial_fibrillation, pulmonary_oedema, chronic_heart_failure, death]}
    census_all: {dataset: census, trials: 1, seeds: [0]} # For the time; not in the average.
  label_pairs:
    datasets:
      banking: {dataset: banking}
      census: {dataset: census, sample: [50000, 199523]}
      drugs: {dataset: drugs}
      myocardial: {dataset: myocardial}
    min_rows: 50 # In each class of each label.
    test_share: 0.4
    models: # Cross-validation on the training rows chooses among each model's settings.
      linear: [{l2: 0.001}, {l2: 0.03}, {l2: 0.3}]
      lightgbm: [{n_estimators: 30}, {n_estimators: 100}]
    sweeps: [banking_prior, banking_loan_prior] # The rule is checked on these experiments too.
