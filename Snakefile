from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")
HOME = Path(workflow.basedir)


configfile: HOME / "config.yaml"


# `multirank reproduce` runs the packaged workflow elsewhere; a config.yaml there adds to the packaged one.
if Path("config.yaml").is_file():

    configfile: "config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/inputs.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/experiments.smk"
include: "workflow/rules/synthetic.smk"
include: "workflow/rules/paper.smk"
include: "workflow/rules/results.smk"
include: "workflow/rules/suite.smk"


rule all:
    """Every table and figure that the available data allows, and the report."""
    default_target: True
    input:
        rules.tables.input,
        rules.figures.input,
        rules.paper.input,
        rules.report.output,
