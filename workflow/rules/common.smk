import atexit
import json
import os
import re
import subprocess
import sys
import time
from importlib.metadata import version

from filelock import FileLock, Timeout
from snakemake.exceptions import WorkflowError
from snakemake.utils import validate

from multirank.study.fingerprint import PACKAGE, fingerprint
from multirank.study.forking import start_server
from multirank.study.plan import Plan
from multirank.study.sources import Sources

for switch in ("download", "require_data", "generate_missing"):
    # --config reads True and False as booleans, but true and false as text.
    config[switch] = {"true": True, "false": False}.get(str(config[switch]).lower(), config[switch])
try:
    validate(config, "../schemas/config.schema.yaml")
except WorkflowError as error:
    fault = error.__context__
    place = ".".join(map(str, fault.absolute_path)) or "the top level"
    sys.exit(f"Error in the configuration, at {place}: {fault.message}")

try:
    PLAN = Plan(config)
except ValueError as error:
    sys.exit(f"Error in the configuration: {error}")
SOURCES = Sources(config, PLAN.datasets)
RESULTS = str(Path(config["results_dir"]).expanduser())
CACHE, LOGS = f"{RESULTS}/cache", f"{RESULTS}/logs"
NOT_RUN = {}

IN_CONDA = "conda" in map(str, workflow.deployment_settings.deployment_method)
# Through the environment, so that moving the installation is no change to a rule's code.
os.environ.update(
    STEP_PYTHON="python" if IN_CONDA else sys.executable,
    STEP_SCRIPT=str(HOME / "workflow/scripts/step.py"),
    STEP_PATH=str(PACKAGE.parent),
)
ENVIRONMENT = str(HOME / "envs/environment.yaml")
STEP = '"$STEP_PYTHON" "$STEP_SCRIPT" {params.job:q} --inputs {input:q} --outputs {output:q} --threads {threads}'
# Errors reach the terminal too, since a full disk would keep them out of the log.
LOGGED = "%s 2>&1 > {log:q} | tee -a {log:q} >&2" % STEP
SHOWN = "%s 2>&1 | tee {log:q}" % STEP


def job(step, settings, *more_code):
    """A step's description. It is a parameter, so a change of its settings or its code reruns it."""
    modules = [f"study.{step}", *more_code]
    return json.dumps({"modules": modules, "settings": settings, "code": fingerprint(*modules)})


def pick(settings, *keys):
    return {key: settings[key] for key in keys if key in settings}


def one_of(names):
    return "|".join(map(re.escape, names))


def data_files(dataset):
    """The files to parse, after one try at downloading them; none if the data set cannot be had."""
    if files := SOURCES.files(dataset):
        return files
    if SOURCES.may_generate(dataset):
        return [f"{CACHE}/generated/{dataset}"]
    failure = None
    if SOURCES.may_download(dataset):
        outcome = checkpoints.fetch.get(dataset=dataset).output.outcome
        failure = Path(outcome).read_text("utf-8")
    NOT_RUN[dataset] = SOURCES.explain(dataset, failure)
    return []


def required_files(wildcards):
    if files := data_files(wildcards.dataset):
        return files
    raise WorkflowError(f"{wildcards.dataset} is needed. {NOT_RUN[wildcards.dataset]}")


def where_available(pattern, names, dataset_of=PLAN.dataset_of):
    """An input function for each data set, so that none waits for another's download."""

    def inputs_of(dataset):
        own = [name for name in names if dataset_of(name) == dataset]
        return lambda _: (expand(pattern, name=own) if own and (data_files(dataset) or config["require_data"]) else [])

    return [inputs_of(dataset) for dataset in PLAN.datasets]


def not_run():
    return {name: NOT_RUN[name] for name in PLAN.datasets if not data_files(name)}


def table_files(name):
    return {
        "csv": report(f"{RESULTS}/tables/{name}.csv", category="Tables", labels={"name": name}),
        "tex": f"{RESULTS}/tables/{name}.tex",
        "html": f"{CACHE}/tables/{name}.html",
        "numbers": f"{CACHE}/tables/{name}.parquet",
    }


def figure_files(name):
    return {
        "png": report(f"{RESULTS}/figures/{name}.png", category="Figures", labels={"name": name}),
        "pdf": f"{RESULTS}/figures/{name}.pdf",
    }


def describe_code():
    described = f"multirank {version('multirank')}, snakemake {version('snakemake')}"
    if not (HOME / ".git").exists():
        return described
    command = ["git", "describe", "--always", "--dirty", "--abbrev=12"]
    commit = subprocess.run(command, cwd=HOME, capture_output=True, text=True).stdout
    return f"{described}, commit {commit.strip()}"


@atexit.register
def say_what_was_not_run():
    for dataset, reason in NOT_RUN.items():
        print(f"NOT RUN: {dataset}. {reason}", file=sys.stderr)


# Snakemake's own lock outlives a killed run and blocks the next. This one dies with its process.
RUN_LOCK = FileLock(f"{CACHE}/run.lock", timeout=0)


onstart:
    try:
        RUN_LOCK.acquire()
    except Timeout:
        raise WorkflowError(f"Another run is writing to {RESULTS}") from None
    for folder in ("cache", "tables", "figures"):
        for leftover in Path(RESULTS, folder).rglob(".partial-*"):
            leftover.unlink()
    if sys.platform == "linux" and workflow.local_exec and not IN_CONDA:
        start_server()


wildcard_constraints:
    dataset=one_of(PLAN.datasets),
    experiment=one_of(PLAN.experiments),
    table=one_of(PLAN.tables),
    methods=one_of(PLAN.jobs),
