"""Sutton and Barto's Figure 8.2: the more Dyna-Q plans between moves, the sooner it learns."""

import tabmdp
from tabmdp import views

MAP = """
    . . . . . . . # +1
    . . # . . . . #  .
    S . # . . . . #  .
    . . # . . . . .  .
    . . . . . # . .  .
    . . . . . . . .  .
"""
maze = tabmdp.worlds.grid(MAP, noise=0, step_reward=0)
settings = {"gamma": 0.95, "epsilon": 0.1, "learning_rate": 0.1, "trials": 50, "every": 1}
results = {
    f"{n} planning steps": tabmdp.learn(maze, "dyna-q", planning_steps=n, runs=30, **settings)
    for n in (0, 5, 50)
}

figure = views.plot_learning(results, title="The Dyna maze", measures=["length"])
figure.axes[0].set(yscale="linear", xlim=(2, 50), ylim=(0, 800))  # the first trial is all luck
figure.savefig("dyna_maze.png")
print("wrote dyna_maze.png")
