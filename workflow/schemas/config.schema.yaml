$schema: https://json-schema.org/draft/2020-12/schema
type: object
additionalProperties: false
properties:
  data_dir: {type: string, description: "Holds a folder for each data set; looked in before downloading."}
  results_dir: {type: string}
  download_dir: {type: [string, "null"], description: Where downloads are kept.}
  reference_dir: {type: [string, "null"], description: The snapshot that `reference` writes and `verify` reads.}
  download: {type: boolean}
  require_data: {type: boolean, description: Fail if a data set cannot be had.}
  generate_missing: {type: boolean, description: Stand generated files in for a missing data set.}
  seed: {type: integer, minimum: 0}
  only: {type: [array, "null"], items: {type: string}, description: "Experiments, own data sets or `synthetic`."}
  style:
    type: object
    additionalProperties: false
    properties:
      width: {type: number, minimum: 2, description: "Of one column, in inches."}
      font: {type: string}
      font_size: {type: number, exclusiveMinimum: 0}
      titles: {type: boolean, description: Write each figure's caption above it.}
  network:
    type: object
    additionalProperties: false
    properties:
      timeout: {type: number, exclusiveMinimum: 0, description: Seconds of silence before an attempt fails.}
      attempts: {$ref: "#/$defs/count"}
      backoff: {type: number, minimum: 0, description: Seconds before the second attempt.}
  datasets:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/dataset"}
  experiments:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/experiment"}
  objectives: {$ref: "#/$defs/methods"}
  ablations:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/methods"}
  synthetic:
    type: object
    additionalProperties: false
    properties:
      params: {$ref: "#/$defs/params"}
      best: {$ref: "#/$defs/study", propertyNames: {enum: [angles, taus, priors]}}
      trained: {$ref: "#/$defs/study", propertyNames: {enum: [angles, taus, priors, train_rows, trials]}}
      size: {$ref: "#/$defs/study", propertyNames: {enum: [points, train_rows, trials]}}
      labels: {$ref: "#/$defs/study", propertyNames: {enum: [label_counts, angle_range, prior_range, tau, train_rows, trials]}}
      dictatorship: {$ref: "#/$defs/study", propertyNames: {enum: [angle, prior, taus, ratios, train_rows, trials]}}
      propositions: {type: object, additionalProperties: false, properties: {draws: {$ref: "#/$defs/count"}}}
  suite:
    type: object
    additionalProperties: false
    properties:
      seeds: {$ref: "#/$defs/seeds"}
      tasks: {type: object, propertyNames: {$ref: "#/$defs/name"}, additionalProperties: {$ref: "#/$defs/task"}}
      label_pairs:
        type: object
        additionalProperties: false
        properties:
          datasets:
            type: object
            propertyNames: {$ref: "#/$defs/name"}
            additionalProperties: {$ref: "#/$defs/task", propertyNames: {enum: [dataset, labels, sample]}}
          min_rows: {$ref: "#/$defs/count"}
          test_share: {$ref: "#/$defs/share"}
          models:
            type: object
            propertyNames: {$ref: "#/$defs/model"}
            additionalProperties: {type: array, minItems: 1, items: {$ref: "#/$defs/params"}}
          sweeps: {$ref: "#/$defs/strings"}

$defs:
  seeds: {type: array, minItems: 1, uniqueItems: true, items: {type: integer, minimum: 0}}
  task:
    type: object
    additionalProperties: false
    required: [dataset]
    properties:
      dataset: {type: string}
      labels: {$ref: "#/$defs/strings", description: Names among the data set's labels; the default is all.}
      sample: {type: array, minItems: 2, maxItems: 2, items: {$ref: "#/$defs/count"}}
      trials: {$ref: "#/$defs/count"}
      seeds: {$ref: "#/$defs/seeds"}
  name: {type: string, pattern: "^[A-Za-z0-9_][A-Za-z0-9_-]*$"}
  count: {type: integer, minimum: 1}
  share: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  shares: {type: array, minItems: 1, items: {$ref: "#/$defs/share"}}
  numbers: {type: array, minItems: 1, items: {type: number}}
  strings: {type: array, items: {type: string}}
  model: {} # The names in SCORERS.
  kind: {} # The names in OBJECTIVES, and pointwise.
  scaling: {enum: [robust, standard, log]}
  params: {type: object, description: The ranker's parameters; a list is swept.}
  rows: {anyOf: [{$ref: "#/$defs/count"}, {$ref: "#/$defs/share"}, {const: all}]}

  dataset:
    type: object
    additionalProperties: false
    properties:
      title: {type: string}
      file: {type: string, description: Your own table.}
      header: {type: boolean, description: Whether the file's first row names its columns.}
      test: {type: string, description: A second table that holds the test rows.}
      labels:
        description: Columns or rules such as rating>=4, as a list or by name.
        type: [array, object]
        items: {type: string}
        additionalProperties: {type: string}
        propertyNames: {type: string}
        minItems: 1
        minProperties: 1
      group: {type: string, description: Pairs lie within rows that share this column's value.}
      weight: {type: string}
      cluster: {type: string, description: Rows that share this column's value are held out together.}
      time: {type: string, description: "Hold out the latest rows, by this column."}
      caveat: {type: string, description: A sentence that travels with its tables and verdicts.}
      shuffle: {type: boolean, description: Skip the check for leaks.}
      categorical: {$ref: "#/$defs/strings", description: Columns of codes.}
      scaling: {$ref: "#/$defs/scaling", description: For its linear experiments; the default is robust.}
      features: {$ref: "#/$defs/strings", description: The default is every column with no other role.}
      ignore: {$ref: "#/$defs/strings"}
      text: {$ref: "#/$defs/strings"}
      max_rows: {$ref: "#/$defs/count", description: Subsample to about this many rows.}
      split:
        type: object
        additionalProperties: false
        properties:
          scheme: {enum: [random, folds, rotate]}
          trials: {$ref: "#/$defs/count"}
          test_share: {$ref: "#/$defs/share", description: For the random scheme.}
          by: {type: string, description: Rows that share this column's value stay together; the default is the group.}
      source:
        type: object
        propertyNames: {enum: [api_url, id, sha256, urls, endpoint, repo, revision, rows, mirror, url, priors]}
      official_sha256: {$ref: "#/$defs/strings"}
      published: {type: object, additionalProperties: {$ref: "#/$defs/numbers"}}

  experiment:
    type: object
    additionalProperties: false
    required: [dataset, model]
    if: {required: [ablation], properties: {ablation: {const: true}}}
    dependentRequired: {prior_of: [train_prior]}
    then: {properties: {model: {const: linear}}} # The pointwise baselines are linear.
    properties:
      title: {type: string}
      dataset: {type: string}
      model: {anyOf: [{$ref: "#/$defs/model"}, {type: array, minItems: 1, items: {$ref: "#/$defs/model"}}]}
      scaling: {anyOf: [{$ref: "#/$defs/scaling"}, {type: array, minItems: 1, items: {$ref: "#/$defs/scaling"}}]}
      params: {$ref: "#/$defs/params"}
      features: {anyOf: [{$ref: "#/$defs/strings"}, {type: array, items: {$ref: "#/$defs/strings"}}]}
      caveat: {type: string, description: Replaces the data set's.}
      prior_of: {type: string, description: The label of train_prior; the default is the first.}
      train_prior:
        description: Subsample training rows to this prior of one label; a list gives one setting each.
        anyOf: [{$ref: "#/$defs/share"}, {$ref: "#/$defs/shares"}]
      train_rows:
        description: Keep this count or share of the training rows, before train_prior; a list gives one setting each.
        anyOf: [{$ref: "#/$defs/rows"}, {type: array, minItems: 1, items: {$ref: "#/$defs/rows"}}]
      second_label:
        description: Pair the first label with each of these rules in turn.
        type: object
        additionalProperties: {$ref: "#/$defs/strings"}
      sweep: {type: boolean, description: Plot the settings.}
      ablation: {type: boolean, description: Add the table NAME_ablation.}
      pareto: {type: boolean, description: Add the table and figure NAME_pareto.}
      claim: {enum: [1, 2, 3], description: The claim of the paper that this experiment tests.}

  methods:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      type: object
      description: Further keys are the objective's arguments.
      required: [kind]
      properties:
        kind: {$ref: "#/$defs/kind"}
        title: {type: string}
        surrogate: {type: string}
      if: {properties: {kind: {const: pointwise}}}
      then:
        required: [how]
        propertyNames: {enum: [kind, title, how]}
        properties: {how: {enum: [regression, summed_chances, weighted_chances]}}

  study:
    type: object
    additionalProperties: false
    properties:
      angle: {type: number}
      angles: {type: array, items: {type: integer}}
      angle_range: {$ref: "#/$defs/numbers"}
      tau: {type: number}
      taus: {type: array, items: {anyOf: [{type: number}, {const: inf}]}}
      prior: {$ref: "#/$defs/share"}
      priors: {$ref: "#/$defs/shares"}
      prior_range: {$ref: "#/$defs/shares"}
      points: {type: array, items: {$ref: "#/$defs/numbers"}}
      label_counts: {type: array, items: {$ref: "#/$defs/count"}}
      ratios: {$ref: "#/$defs/numbers"}
      train_rows: {anyOf: [{$ref: "#/$defs/count"}, {type: array, items: {$ref: "#/$defs/count"}}]}
      trials: {$ref: "#/$defs/count"}
