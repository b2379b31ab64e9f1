checkpoint fetch:
    """Try to download a data set. Only a run that finds no files asks for this, and each such run tries anew."""
    output:
        outcome=f"{CACHE}/fetch/{{dataset}}.txt",
    log:
        f"{LOGS}/fetch/{{dataset}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        attempt=time.time(),
        job=fetch_job,
    shell:
        SHOWN


rule generate:
    """Small generated files in a data set's real format, for the smoke run."""
    output:
        directory(f"{CACHE}/generated/{{dataset}}"),
    log:
        f"{LOGS}/generate/{{dataset}}.log",
    conda:
        ENVIRONMENT
    params:
        job=generate_job,
    shell:
        LOGGED


rule parse:
    """A data set's files, as a table and a feature matrix that jobs can share by memory-mapping."""
    input:
        required_files,
    output:
        table=f"{CACHE}/data/{{dataset}}.parquet",
        matrix=f"{CACHE}/data/{{dataset}}.npy",
        record=f"{CACHE}/data/{{dataset}}.json",
    log:
        f"{LOGS}/parse/{{dataset}}.log",
    priority: 2
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
    params:
        job=parse_job,
    shell:
        LOGGED
