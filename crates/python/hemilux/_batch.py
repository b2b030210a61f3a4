"""Batches, on this machine or on a Dask cluster."""

from __future__ import annotations

import json
import os
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from . import _native

if TYPE_CHECKING:
    from distributed import Client


class Tally(NamedTuple):
    finished: int
    failed: dict[str, str]
    """The error of each job that failed, by its name."""
    waiting: int
    """Jobs of other shards."""


def batch(*words: str | os.PathLike[str], client: Client | None = None) -> Tally:
    """Runs what `hemilux batch` would with these words: here, or on the workers of a Dask client.

    Workers need Hemilux, but no shared disk: inputs travel to them, and results are written here.
    """
    plan = _native.Plan([os.fspath(word) for word in words])
    if client is None:
        plan.run()
    else:
        _run_on_cluster(plan, client)
    tally = json.loads(plan.write_tables())
    return Tally(tally["finished"], dict(tally["failed"]), tally["waiting"])


def _run(parcel: _native.Parcel) -> _native.Parcel:
    return _native.run_parcel(parcel)


def _run_on_cluster(plan: _native.Plan, client: Client) -> None:
    from distributed import as_completed

    tasks, running = iter(plan.pending()), as_completed(loop=client.loop)
    task_of: dict[object, int] = {}

    def keep_busy() -> None:
        # Only a few parcels are out at a time. Each stays with the scheduler, which sends it again if a worker is lost.
        room = 2 * max(1, sum(client.nthreads().values())) - len(task_of)
        for task in islice(tasks, max(room, 0)):
            future = client.submit(_run, plan.pack(task), pure=False)
            task_of[future.key] = task
            running.add(future)

    keep_busy()
    for future in running:
        plan.unpack(task_of.pop(future.key), future.result())
        keep_busy()
