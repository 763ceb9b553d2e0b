"""What test_cluster.py runs under mpiexec. The argument is a folder for files."""

import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
from models import ROOT, go, model, random_model
from mpi4py import MPI

import tabmdp
from tabmdp import cluster, worlds

sys.path.append(str(ROOT / "benchmarks"))
import families

comm, folder = MPI.COMM_WORLD, Path(sys.argv[1])


def abort(*fault):
    sys.__excepthook__(*fault)
    comm.Abort(1)


def stakes(mdp, result):
    """Where every reward is a gain, a state's stake is its utility."""
    gains = min([*mdp.rows.rewards, *mdp.rows.action_rewards, *mdp.rows.transition_rewards]) >= 0
    return np.array(result.utilities) * 1.001 if gains else np.inf


def check(shared, mdp, gamma):
    alone = tabmdp.solve(mdp, gamma, threads=1)
    error = np.abs(np.subtract(shared.utilities, alone.utilities))
    assert (error <= np.add(shared.error_bounds, alone.error_bounds)).all()
    assert (
        np.array(shared.error_bounds) <= 1e-6 * np.minimum(stakes(mdp, alone), 1) + 1e-280
    ).all()
    followed = tabmdp.evaluate(mdp, shared.policy, gamma, threads=1).utilities
    assert np.subtract(alone.utilities, followed).max() <= 6e-6


sys.excepthook = abort
problems = [(model({0: go(1, 1.0)}, {0: go(0)}), 0.9)]  # three ranks have two states to share
problems += [(random_model(seed), 0.9) for seed in range(4)]
for P, R, gamma in (families.maze(31), families.tandem(31), families.garnet(1001)):
    problems.append((tabmdp.from_arrays(P, R, layout="state,action,next"), gamma))
P, R, _ = families.maze(41)
problems.insert(0, (tabmdp.from_arrays(P, R.clip(0), layout="state,action,next"), 0.5))
problems.insert(0, (problems[0][0].with_adversary(0.5), 0.5))
for mdp, gamma in problems:
    check(tabmdp.solve(mdp, gamma, comm=comm), mdp, gamma)

saved, gamma = problems[-2]
cluster.agree(comm, lambda: comm.rank or tabmdp.save(saved, folder / "saved.npz"))
resuming = {"checkpoint": folder / "checkpoint", "checkpoint_seconds": 0}
for source, mdp, settings in [
    (folder / "saved.npz", saved, {"gamma": gamma, **resuming}),
    ("catmouse", worlds.cat_and_mouse(1), {"side": 1}),
    ("catmouse", worlds.cat_and_mouse(7).with_adversary(0), {"side": 7, "rho": 0}),
]:
    result = cluster.solve(source, comm, **settings)
    if comm.rank == 0:
        check(pickle.loads(pickle.dumps(result)), mdp, result.gamma)

bounds = []
cluster.solve(saved, comm, gamma, progress=lambda _, bound: bounds.append(bound), **resuming)
assert comm.rank > 0 or bounds[0] < 1e-5
with pytest.raises(tabmdp.ModelError, match="rank 0 failed with ZeroDivisionError"):
    tabmdp.solve(saved, gamma, comm=comm, progress=lambda *news: 1 / 0)
with pytest.raises(tabmdp.ModelError, match=r"the best bound was .*, in state 1"):
    tabmdp.solve(model({0: go(0, 1.0)}, {0: go(1, 1e15)}), 0.9, 1e-6, comm=comm)
if comm.size > 1:
    own = model({0: go(1, float(comm.rank))}, {0: go(0, 1.0)})
    tabmdp.save(own, folder / f"{comm.rank}.npz")
    for source in own, folder / f"{comm.rank}.npz":
        with pytest.raises(tabmdp.ModelError, match="different models"):
            cluster.solve(source, comm, 0.9)
if comm.rank == 0:
    print("agreed")
