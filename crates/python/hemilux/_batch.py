"""Batches, on this machine or on a Dask cluster."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native
from ._arguments import Path, as_edit, as_names, warn_of

if TYPE_CHECKING:
    from distributed import Client


class Tally(NamedTuple):
    finished: int
    failed: dict[str, str]
    """The error of each job that failed, by its name."""
    waiting: int
    """Jobs of other shards."""


def batch(
    *words: Path,
    client: Client | None = None,
    sweep: Mapping[str, Iterable[object]] | None = None,
    only: Sequence[str] = (),
    out: Path | None = None,
    shard: tuple[int, int] | None = None,
    memory_gb: float | None = None,
    **settings: Any,
) -> Tally:
    """Runs the models and studies at some files, folders or patterns: here, or on the workers of a Dask client.

    Settings are laid over each study, and ``sweep`` gives values to try, as in ``{"north": [0, 90]}``. The words may
    also hold the flags of `hemilux batch`.

    Workers need Hemilux, but no shared disk: inputs travel to them, and results are written here.
    """
    sweeps = [(setting, [str(value) for value in values]) for setting, values in (sweep or {}).items()]
    plan = _native.Plan(list(words), as_edit(settings), sweeps, as_names(only), out, shard, memory_gb)
    if client is None:
        plan.run()
    else:
        _run_on_cluster(plan, client)
    tally = json.loads(plan.write_tables())
    warn_of(tally.get("notes", ()))
    return Tally(tally["finished"], dict(tally["failed"]), tally["waiting"])


def _run(parcel: _native.Parcel) -> _native.Parcel:
    return _native.run_parcel(parcel)


def _run_on_cluster(plan: _native.Plan, client: Client) -> None:
    # A task that kills its worker takes its neighbours with it, so it fails only if it does the same alone.
    for suspect in _run_tasks(plan, client, plan.pending()):
        if _run_tasks(plan, client, [suspect]):
            plan.fail(suspect, "each worker that ran it died; it may need more memory than they have")


def _run_tasks(plan: _native.Plan, client: Client, numbers: list[int]) -> list[int]:
    """Returns the tasks that the scheduler gave up, as their workers kept dying."""
    from distributed import KilledWorker, as_completed

    tasks = iter(numbers)
    running = as_completed(loop=client.loop)
    task_of: dict[object, int] = {}
    killed = []

    def keep_busy() -> None:
        # Only a few parcels are out at a time. Each stays with the scheduler, which sends it again if a worker is lost.
        room = 2 * max(1, sum(client.nthreads().values())) - len(task_of)
        for task in islice(tasks, max(room, 0)):
            future = client.submit(_run, plan.pack(task), pure=False)
            task_of[future.key] = task
            running.add(future)

    keep_busy()
    for future in running:
        task = task_of.pop(future.key)
        try:
            plan.unpack(task, future.result())
        except KilledWorker:
            killed.append(task)
        keep_busy()
    return killed
