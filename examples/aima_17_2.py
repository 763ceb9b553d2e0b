"""AIMA Figure 17.2: how the reward of a step changes the best policy in the 4x3 world."""

from pathlib import Path

import tabmdp
from tabmdp import views

MAP = """
    .  .  .  +1
    .  #  .  -1
    S  .  .   .
"""


def solved(step_reward):
    world = tabmdp.worlds.grid(MAP, step_reward=step_reward)
    return tabmdp.solve(world, gamma=1 if step_reward < 0 else 0.99)  # or joy would be infinite


# The book's own, and then one from each of its four ranges.
results = {reward: solved(reward) for reward in (-0.04, -2, -0.2, -0.01, 0.1)}
pictures = [views.to_svg(result, title=f"R = {reward}") for reward, result in results.items()]
Path("aima_17_2.svg").write_text(views.side_by_side(pictures, columns=3), encoding="utf-8")
print("wrote aima_17_2.svg")
