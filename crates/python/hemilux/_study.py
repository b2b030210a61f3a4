"""One study: its building, and its results as arrays."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Path, as_edit, as_names, warn_of

Values = NDArray[np.float64]


class Building:
    """A model, read and repaired, with its rooms and sensors."""

    def __init__(self, /, *inputs: Path, **settings: Any) -> None:
        """Reads model files that form one scene, or one study file. Settings are laid over the study's."""
        self._core = _native.Building.load(list(inputs), as_edit(settings))

    @classmethod
    def from_arrays(cls, vertices: ArrayLike, faces: ArrayLike, names: Sequence[str] = (), **settings: Any) -> Building:
        """A model from rows of x y z, and rows of three or more vertex numbers that count from 0.

        ``names`` gives each face a material's name, for the patterns of ``materials`` to match.
        """
        building = cls.__new__(cls)
        points, corners = np.asarray(vertices, np.float64), np.asarray(faces).astype(np.int64, casting="same_kind")
        building._core = _native.Building.from_arrays(points, corners, list(names), as_edit(settings))
        return building

    @property
    def facts(self) -> dict[str, Any]:
        """What `hemilux check` shows: the model, its rooms, its materials and any warnings."""
        return dict(json.loads(self._core.facts()))

    def solve(self) -> Solution:
        return Solution(self._core.solve())

    def annual(self) -> Year:
        return Year(self._core.annual())

    def render(self, folder: Path) -> list[str]:
        """Writes the pictures of the study's views, and returns their names."""
        names, notes = self._core.render(folder)
        warn_of(notes)
        return names

    def view_factors(self) -> tuple[list[str], Values]:
        """The materials' names, and the view factor from the fronts of each (rows) to each other (columns)."""
        names, factors = self._core.view_factors()
        return names, factors.reshape(len(names), len(names))


class _Result:
    _core: _native.Solution | _native.Year | _native.Neighbours

    @property
    def summary(self) -> dict[str, Any]:
        """What summary.json holds."""
        return dict(json.loads(self._core.summary()))

    def write(self, folder: Path, only: Sequence[str] = ()) -> list[str]:
        """Writes the results as the command does, and returns the files' names."""
        names, notes = self._core.write(folder, as_names(only))
        warn_of(notes)
        return names


class _AtSensors(_Result):
    _core: _native.Solution | _native.Year

    @property
    def sensors(self) -> Values:
        """A row of x y z nx ny nz for each sensor, in the model's own coordinates."""
        return self._core.sensors().reshape(-1, 6)


class Neighbours(_Result):
    """What a proposal takes from its neighbours, after BRE 209."""

    def __init__(self, native: _native.Neighbours) -> None:
        self._core = native

    @property
    def rows(self) -> list[dict[str, Any]]:
        """For each test of each window, room and garden: its name, before, after, ratio, and whether it passes."""
        return list(self.summary["neighbours"]["rows"])


class Solution(_AtSensors):
    """The light at the sensors under one sky."""

    _core: _native.Solution

    def __init__(self, native: _native.Solution) -> None:
        self._core = native

    @property
    def lux(self) -> Values:
        return self._core.lux()

    @property
    def daylight_lux(self) -> Values:
        return self._core.daylight_lux()

    @property
    def electric_lux(self) -> Values:
        return self._core.electric_lux()

    @property
    def daylight_factor_pct(self) -> Values | None:
        """Only under an overcast sky."""
        return self._core.daylight_factor_pct()

    def with_sky(self, **sky: Any) -> Solution:
        """The same sensors under another sky, given by the keys of a study's ``sky``."""
        return Solution(self._core.with_sky(as_edit({"sky": sky})))

    def with_sensors(self, sensors: ArrayLike) -> Solution:
        """The same light at other sensors: rows of x y z nx ny nz."""
        return Solution(self._core.with_sensors(np.atleast_2d(np.asarray(sensors, np.float64))))


class Year(_AtSensors):
    """A year of daylight at the sensors."""

    _core: _native.Year

    def __init__(self, native: _native.Year) -> None:
        self._core = native

    @property
    def metrics(self) -> dict[str, Values]:
        """The columns of sensors.csv, such as ``da_pct``."""
        return dict(self._core.columns())

    @property
    def hourly_lux(self) -> NDArray[np.float32] | None:
        """Sensors by hours, with ``annual={"export_hourly": True}``."""
        return self._by_sensor(self._core.hourly_lux())

    @property
    def coefficients(self) -> NDArray[np.float32] | None:
        """Sensors by Tregenza's patches, with ``annual={"export_coefficients": True}``."""
        return self._by_sensor(self._core.coefficients())

    def _by_sensor(self, values: NDArray[np.float32] | None) -> NDArray[np.float32] | None:
        return None if values is None else values.reshape(len(self.sensors), -1)


def solve(*inputs: Path, **settings: Any) -> Solution:
    """Solves a model or a study for one sky and its electric light."""
    return Building(*inputs, **settings).solve()


def annual(*inputs: Path, weather: Path | None = None, **settings: Any) -> Year:
    """Runs a year of weather through a model or a study."""
    if weather is not None:
        settings["sky"] = {"time": None, **settings.get("sky", {}), "weather": weather}
    return Building(*inputs, **settings).annual()


def neighbours(
    existing: Path, proposed: Path | None = None, *, weather: Path | None = None, **settings: Any
) -> Neighbours:
    """Compares an existing with a proposed model. A study may name the proposed one itself."""
    if proposed is not None:
        settings["neighbours"] = {**settings.get("neighbours", {}), "proposed": [proposed]}
    if weather is not None:
        settings["sky"] = {**settings.get("sky", {}), "weather": weather}
    return Neighbours(_native.Neighbours([existing], as_edit(settings)))
