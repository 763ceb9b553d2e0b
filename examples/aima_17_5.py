"""AIMA Figure 17.5: value iteration on the 4x3 world, and how many sweeps a guarantee takes."""

import math

from matplotlib.figure import Figure

import tabmdp

world = tabmdp.load("4x3")
STATES = {"(4,3)": 9, "(3,3)": 6, "(1,1)": 2, "(3,1)": 8, "(4,1)": 11}  # the book's (x, y)
figure = Figure(figsize=(10, 4), layout="constrained")
left, right = figure.subplots(1, 2)

sweeps = [[0.0] * world.num_states]
tabmdp.pure.value_iteration(world, gamma=1, epsilon=1e-6, watch=lambda U, _: sweeps.append(U))
for name, state in STATES.items():
    left.plot([U[state] for U in sweeps], label=name)
left.set(xlabel="sweeps", ylabel="utility estimate", xlim=(0, 30))
left.legend()


def sweeps_needed(gamma, c):
    """For an error of at most c·Rmax: it starts within 2·Rmax/(1−γ), and shrinks by γ a sweep."""
    return math.ceil(math.log(2 / (c * (1 - gamma))) / math.log(1 / gamma))


gammas = [n / 1000 for n in range(500, 1000)] + [0.9999, 0.99999]
for c in 0.0001, 0.001, 0.01, 0.1:
    right.semilogy(gammas, [sweeps_needed(gamma, c) for gamma in gammas], label=f"c = {c}")
right.set(xlabel="discount γ", ylabel="sweeps that guarantee an error of c·Rmax")
right.legend()

figure.savefig("aima_17_5.png")
print("wrote aima_17_5.png")
