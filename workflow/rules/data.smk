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
        folder=lambda wildcards: str(SOURCES.download_folder(wildcards.dataset)),
        source=lambda wildcards: dataset(wildcards).source,
        network=config["network"],
    script:
        "../scripts/fetch.py"


rule generate:
    """Small generated files in a data set's real format, for the smoke run."""
    input:
        code=source("study/datasets/*.py"),
    output:
        folder=directory(f"{CACHE}/generated/{{dataset}}"),
    log:
        f"{LOGS}/generate/{{dataset}}.log",
    conda:
        ENVIRONMENT
    params:
        rows=lambda wildcards: dataset(wildcards).max_rows or 2000,
    script:
        "../scripts/generate.py"


rule parse:
    """A data set's files, as a table and a feature matrix that jobs can share by memory-mapping."""
    input:
        files=required_files,
        code=READING_CODE + source("study/parsing.py", "study/datasets/*.py"),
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
        name=lambda wildcards: None if dataset(wildcards).file else wildcards.dataset,
        max_rows=lambda wildcards: dataset(wildcards).max_rows,
        keep=lambda wildcards: dataset(wildcards).text_columns(),
        header=lambda wildcards: dataset(wildcards).header,
        official_sha256=lambda wildcards: dataset(wildcards).official_sha256,
        # Snakemake alone would miss a file that is replaced by an older one.
        stamps=lambda wildcards: [[f.stat().st_size, f.stat().st_mtime_ns] for f in SOURCES.files(wildcards.dataset)],
    script:
        "../scripts/parse.py"
