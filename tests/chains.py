"""Large models' utilities from NumPy and SciPy alone."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import splu


def precise_utilities(P, rewards, gamma):
    """A chain's, in long doubles, with each row read as summing to 1. An empty row is an end."""
    P = sp.coo_matrix(P)
    factors = splu(sp.csc_matrix(sp.eye(len(rewards)) - gamma * P))
    kept = np.where(np.bincount(P.row, minlength=len(rewards)) > 0, np.longdouble(gamma), 0)
    values = np.zeros(len(rewards), np.longdouble)
    for _ in range(6):
        residual = rewards - (1 - kept) * values
        np.add.at(residual, P.row, gamma * (P.data * (values[P.col] - values[P.row])))
        values += factors.solve(residual.astype(float))
    return values


def by_value_iteration(P, R, gamma, sweeps):
    """Q, and each state's stake. With rewards of one sign, each has its own relative accuracy."""
    values = stakes = np.zeros(len(R))
    for _ in range(sweeps):
        Q = R + gamma * (P @ values).reshape(R.shape)
        values = Q.max(1)
    pairs = np.arange(len(R)) * R.shape[1] + Q.argmax(1)
    followed, paid = P[pairs], np.abs(R.ravel()[pairs])
    for _ in range(sweeps):
        stakes = paid + gamma * (followed @ stakes)
    return Q, stakes
