"""What crosses between Python and the native half."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

Path = str | os.PathLike[str]


def as_edit(settings: dict[str, Any]) -> str:
    """Settings as JSON. An array of sensors is short for ``[{"points": array}]``, and a path for its file."""
    sensors = settings.get("sensors")
    if isinstance(sensors, np.ndarray):
        settings = {**settings, "sensors": [{"points": sensors}]}
    elif isinstance(sensors, str | os.PathLike):
        settings = {**settings, "sensors": [{"file": sensors}]}
    return json.dumps(settings, default=lambda value: value.tolist() if hasattr(value, "tolist") else os.fspath(value))


def as_names(only: Sequence[str]) -> list[str]:
    return [only] if isinstance(only, str) else list(only)


def warn_of(notes: Sequence[str]) -> None:
    """Passes on what else a folder of results held, to the caller of the function that calls this."""
    for note in notes:
        warnings.warn(note, stacklevel=3)
