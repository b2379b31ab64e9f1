rule best_scorers:
    """The population AUCs of each objective's best scorer."""
    output:
        f"{CACHE}/synthetic/synthetic.parquet",
    log:
        f"{LOGS}/synthetic/best.log",
    conda:
        ENVIRONMENT
    params:
        job=lambda _: job("synthetic.best", config["synthetic"]["best"]),
    shell:
        LOGGED


rule train_synthetic:
    """Rankers trained on the generator: over its grid, by training size, or by number of labels."""
    output:
        f"{CACHE}/synthetic/synthetic_{{study}}.parquet",
    log:
        f"{LOGS}/synthetic/{{study}}.log",
    priority: 3
    conda:
        ENVIRONMENT
    params:
        job=lambda wildcards: synthetic_job("trained", wildcards.study),
    shell:
        LOGGED


rule dictatorship:
    """Which label wins the disputed pairs."""
    output:
        f"{CACHE}/synthetic/dictatorship.parquet",
    log:
        f"{LOGS}/synthetic/dictatorship.log",
    conda:
        ENVIRONMENT
    params:
        job=lambda _: synthetic_job("dictatorship", "dictatorship"),
    shell:
        LOGGED


rule enumerate_orders:
    """The propositions by enumeration, and the partial orders."""
    output:
        propositions=f"{CACHE}/synthetic/propositions.parquet",
        partial_orders=f"{CACHE}/synthetic/partial_orders.parquet",
    log:
        f"{LOGS}/synthetic/propositions.log",
    conda:
        ENVIRONMENT
    params:
        job=lambda _: job(
            "synthetic.propositions",
            config["synthetic"]["propositions"] | pick(config, "seed"),
        ),
    shell:
        LOGGED


rule gather_synthetic:
    """A generated study's table, as CSV and LaTeX."""
    input:
        f"{CACHE}/synthetic/{{study}}.parquet",
    output:
        **table_files("{study}"),
    log:
        f"{LOGS}/gather/{{study}}.log",
    wildcard_constraints:
        study=one_of(SYNTHETIC_TABLES),
    conda:
        ENVIRONMENT
    params:
        job=lambda _: job("synthetic.tables", {}),
    shell:
        LOGGED


rule plot_synthetic:
    """A generated study's figure."""
    input:
        lambda wildcards: expand(
            rules.gather_synthetic.output.numbers,
            study=SYNTHETIC_FIGURES[wildcards.figure][2],
        ),
    output:
        **figure_files("{figure}"),
    log:
        f"{LOGS}/plot/{{figure}}.log",
    wildcard_constraints:
        figure=one_of(SYNTHETIC_FIGURES),
    conda:
        ENVIRONMENT
    params:
        job=synthetic_plot_job,
    shell:
        LOGGED
