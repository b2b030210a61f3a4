import os
import signal
import threading
import time

import dask
import hemilux
from conftest import FRAME, obj_text, room_faces
from distributed import Client, LocalCluster


def test_a_cluster_that_loses_a_worker_gives_the_same_results(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/paint.mtl").write_text("newmtl wall\nKd 0.7 0.6 0.5\n")
    for number in range(16):
        (tmp_path / f"in/{number}.obj").write_text("mtllib paint.mtl\n" + obj_text(room_faces(depth=4 + number / 4)))
    (tmp_path / "in/bad.obj").write_text("f 1 2 3\n")
    words = [tmp_path / "in", "--up", "z", "--units", "m", "--only", "sensors", "--sweep", "north=0,90", "--out"]
    here = hemilux.batch(*words, tmp_path / "here")

    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        victim, finished_at_loss = min(client.run(os.getpid).values()), []

        def kill_once_under_way():
            while not (finished := list(tmp_path.glob("there/*/job.json"))):
                time.sleep(0.005)
            os.kill(victim, signal.SIGKILL)
            finished_at_loss.append(len(finished))

        threading.Thread(target=kill_once_under_way, daemon=True).start()
        there = hemilux.batch(*words, tmp_path / "there", client=client)

    assert finished_at_loss[0] < 32 and there == here and (there.finished, len(there.failed)) == (32, 2)
    for table in [tmp_path / "here/summary.csv", *tmp_path.glob("here/*/sensors.csv")]:
        assert (tmp_path / "there" / table.relative_to(tmp_path / "here")).read_text() == table.read_text()


def test_a_job_that_kills_every_worker_fails_alone(tmp_path, monkeypatch):
    for name in ["a", "b", "fatal", "x", "y"]:
        (tmp_path / f"{name}.obj").write_text(obj_text(room_faces()))

    def run_or_die(parcel):
        if "fatal.obj" in parcel[0]:
            os.kill(os.getpid(), signal.SIGKILL)
        return hemilux._native.run_parcel(parcel)

    monkeypatch.setattr(hemilux._batch, "_run", run_or_die)
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        LocalCluster(**options) as cluster,
        Client(cluster) as client,
    ):
        tally = hemilux.batch(tmp_path, model=FRAME, only=["sensors"], out=tmp_path / "out", client=client)
    assert tally.finished == 4 and list(tally.failed) == ["fatal"] and "worker" in tally.failed["fatal"]
