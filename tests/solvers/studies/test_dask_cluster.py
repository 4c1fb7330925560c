"""Studies on a local Dask cluster of two worker processes."""

import numpy as np
import pytest
from distributed import Client, LocalCluster
from support.studies import studied

from fitscope.presets.experiment import Experiment
from fitscope.presets.studies import plan
from fitscope.presets.studies.setup_factory import SetupFactory


@pytest.fixture
def client(tmp_path):
    local = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    # The scheduler has an HTTP server even with no dashboard. It gets a free port, and not 8787.
    local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster) as c:
        yield c


def test_a_cluster_gives_the_serial_result_gets_the_rows_once_and_stops(
    client, tmp_path, monkeypatch
):
    X = np.random.default_rng(0).normal(size=(60, 3))
    file = tmp_path / "table.csv"
    np.savetxt(file, np.c_[X, np.exp(X @ [1, 0.5, 0])], "%.5f", ",", header="a,b,c,y", comments="")
    table, executor = {"data.file": str(file), "regularizer.name": "ridge"}, client.get_executor()
    search = table | {"study.grid": {"data.target_transform": ["none", "log"]}}
    pickled = []
    monkeypatch.setattr(
        SetupFactory, "__getstate__", lambda self: pickled.append(1) or vars(self), raising=False
    )
    for kind, values in (("search", search), ("importance", table)):
        assert studied(kind, values, executor).as_json() == studied(kind, values).as_json()
    assert len(pickled) == 1  # for the search's ten fits

    endless = Experiment().with_values(table | {"study.repeats": 10**12})
    results = plan(endless, "importance").run(executor)
    while not all(client.run(lambda dask_worker: dask_worker.state.executing_count).values()):
        next(results)
    results.close()
    for worker in client.nthreads():  # each has one thread, so it must have dropped its task
        assert client.submit(abs, -1, workers=worker, pure=False).result(timeout=30) == 1
