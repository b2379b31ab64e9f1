import atexit
import os
import re
import sys
import time
from dataclasses import asdict

from filelock import FileLock, Timeout
from snakemake.exceptions import WorkflowError

import multirank
from multirank.study.config import check_config
from multirank.study.plan import Plan
from multirank.study.sources import Sources

try:
    check_config(config, HOME / "workflow/schemas/config.schema.yaml")
    PLAN = Plan(config)
except ValueError as error:
    sys.exit(f"Error in the configuration, {error}")
SOURCES = Sources(config, PLAN.datasets)
RESULTS = Path(config["results_dir"]).expanduser().as_posix()
CACHE, LOGS = f"{RESULTS}/cache", f"{RESULTS}/logs"
REFERENCE = Path(config["reference_dir"] or HOME / "results/reference").expanduser().as_posix()
ENVIRONMENT = str(HOME / "envs/environment.yaml")
NOT_RUN = {}
ONE_CORE = 100 // os.cpu_count()  # As a percentage of the machine, which the default profile caps at 100.

PACKAGE = Path(multirank.__file__).parent
os.environ.update(MULTIRANK_SOURCE=str(PACKAGE.parent))  # A conda environment has the libraries, but not this package.


def source(*patterns):
    """Source files, as a rule's inputs: Snakemake does not notice an edit to a module that a script imports."""
    return sorted(path.as_posix() for pattern in patterns for path in PACKAGE.glob(pattern))


READING_CODE = source("validation.py", "tabular/*.py")
TRAINING_CODE = source("*.py", "engine/*.py", "measures/*.py", "tabular/*.py", "rankers/*.py", "selection/*.py")
STUDY_CODE = source("study/results.py", "study/claims.py", "study/*_tables.py", "selection/summary.py", "objectives.py")
TABLE_CODE = STUDY_CODE + source("reporting/table*.py", "reporting/latex.py", "reporting/typesetting.py")
FIGURE_CODE = STUDY_CODE + source(
    "reporting/style.py", "reporting/trade_off.py", "study/captions.py", "study/figures/*.py"
)
REPORT_CODE = TABLE_CODE + source("reporting/page.py", "reporting/templates/*", "study/report.py", "study/verdicts.py")
TABLE_PLANS = {name: asdict(table) for name, table in PLAN.tables.items()}


def one_of(names):
    return "|".join(map(re.escape, names)) or "^$"


@atexit.register
def say_what_was_not_run():
    for name, reason in NOT_RUN.items():
        print(f"NOT RUN: {name}. {reason}", file=sys.stderr)


# Snakemake's own lock outlives a killed run and blocks the next. This one dies with its process.
RUN_LOCK = FileLock(f"{CACHE}/run.lock", timeout=0)


onstart:
    try:
        RUN_LOCK.acquire()
    except Timeout:
        raise WorkflowError(f"Another run is writing to {RESULTS}") from None
    for leftover in [
        path
        for folder in ("cache", "tables", "figures", "paper")
        for path in Path(RESULTS, folder).rglob(".partial-*")
    ]:
        leftover.unlink()


wildcard_constraints:
    dataset=one_of(PLAN.datasets),
    experiment=one_of(PLAN.experiments),
    table=one_of(PLAN.tables),
    methods=one_of(PLAN.jobs),
    study=one_of(PLAN.synthetic),
