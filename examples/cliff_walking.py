"""Sutton and Barto's Example 6.6: Q-learning finds the shortest path, and SARSA earns more."""

import tabmdp
from tabmdp import views

MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
START, GOAL = (3, 0), (3, 11)


def step(place, move):
    row = min(max(place[0] + MOVES[move][0], 0), 3)
    column = min(max(place[1] + MOVES[move][1], 0), 11)
    fell = row == 3 and 0 < column < 11
    return [(1, START, -100) if fell else (1, (row, column), -1)]


cliff = tabmdp.from_function(step, start=START, actions=MOVES, terminal=GOAL.__eq__)
settings = {"gamma": 1, "epsilon": 0.1, "learning_rate": 0.5, "trials": 500, "every": 10}
results = {
    name: tabmdp.learn(cliff, agent, runs=50, **settings)
    for name, agent in {"SARSA": "sarsa", "Q-learning": "q"}.items()
}
for name, result in results.items():
    print(f"{name}: {result.mean('reward')[-1]:.0f} a trial\n{views.to_text(result)}\n")

figure = views.plot_learning(results, title="Cliff walking", measures=["reward"])
figure.axes[0].set_ylim(-100, 0)
figure.savefig("cliff_walking.png")
print("wrote cliff_walking.png")
