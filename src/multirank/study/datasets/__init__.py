"""The public data sets, one module each, and the registry that names them.

A module has these functions. `LABELS`, its label rules by name, is needed only if `config.yaml` gives none.

    locate(folder) -> the files to parse, or [] if they are not there
    download(folder, source, network), which raises `Unavailable` if it cannot
    manual_route(folder) -> a sentence that says which file to put where
    parse(files, matrix_path, max_rows) -> Parsed
    generate(folder, rows, rng), which writes made-up rows in the real format
"""

from importlib import import_module
from types import ModuleType

DATASETS = {name: f"{__name__}.{name}" for name in ("banking", "mslr", "helpsteer", "census", "drugs", "myocardial")}


def dataset_module(name: str) -> ModuleType:
    return import_module(DATASETS[name])
