"""Check the workflow's configuration against its schema and the registries."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from multirank.objectives import OBJECTIVES
from multirank.rankers import SCORERS


def check_config(config: dict[str, Any], schema_path: Path) -> None:
    """Raise a ValueError that names the first fault. Values are converted in place to the type that is expected.

    `--config` gives nested numbers and booleans as text, and a name made of digits as a number.
    """
    schema = yaml.safe_load(schema_path.read_text("utf-8"))
    schema["$defs"]["model"]["enum"] = list(SCORERS)
    schema["$defs"]["kind"]["enum"] = [*(name for name in OBJECTIVES if name != "single"), "pointwise"]
    validator = jsonschema.Draft202012Validator(schema)
    for fault in list(validator.iter_errors(config)):
        if fault.absolute_path and not isinstance(fault.instance, dict):
            *parents, key = fault.absolute_path
            holder: Any = config
            for parent in parents:
                holder = holder[parent]
            expects_text = fault.validator == "type" and "string" in fault.validator_value
            is_digits = expects_text and type(fault.instance) is int
            holder[key] = str(fault.instance) if is_digits else as_values(fault.instance)
    if fault := jsonschema.exceptions.best_match(validator.iter_errors(config)):
        raise ValueError(f"at {'.'.join(map(str, fault.absolute_path)) or 'the top level'}: {fault.message}")


def as_values(given: Any) -> Any:
    """Text that spells a number, a boolean or null as that value, at any depth."""
    if isinstance(given, dict):
        return {key: as_values(value) for key, value in given.items()}
    if isinstance(given, list):
        return [as_values(value) for value in given]
    if not isinstance(given, str):
        return given
    for number in (int, float):
        with suppress(ValueError):
            return number(given)
    return {"true": True, "false": False, "null": None}.get(given.lower(), given)
