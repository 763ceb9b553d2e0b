"""AIMA Figure 21.3: passive ADP learns the utilities of the best policy in the 4x3 world."""

import math

from matplotlib.figure import Figure

import tabmdp

world = tabmdp.load("4x3")
STATES = {"(4,3)": 9, "(3,3)": 6, "(1,3)": 0, "(1,1)": 2, "(3,2)": 7}  # the book's (x, y)
result = tabmdp.learn(world, "adp", trials=100, every=1, runs=20, track=STATES.values())
figure = Figure(figsize=(10, 4), layout="constrained")
left, right = figure.subplots(1, 2)

for name, state in STATES.items():  # the first run
    left.plot(result.checkpoints, [point.estimates[state] for point in result.curve], label=name)
left.set(xlabel="trials", ylabel="utility estimate")
left.legend()

start, exact = world.start, result.exact[world.start]
errors = [[point.estimates[start] - exact for point in run.curve] for run in result.runs]
rms = [math.hypot(*column) / math.sqrt(len(column)) for column in zip(*errors, strict=True)]
right.plot(result.checkpoints, rms)
right.set(xlabel="trials", ylabel="RMS error in U(1,1), over 20 runs", ylim=(0, None))

figure.savefig("aima_21_3.png")
print("wrote aima_21_3.png")
