"""How the three mice of the Waterloo assignment fare against the blind and the seeing cat."""

import tabmdp
from tabmdp import pure, worlds

STEPS, TRIALS = 200, 50
world = worlds.cat_and_mouse()


def shares(policy: list[int], cat: tabmdp.MDP) -> tuple[float, float]:
    """The shares of steps that the mouse spends on the cheese, and under the cat."""
    rewards = []

    def mouse(state: int, reward: float, step_reward: float) -> int:
        rewards.append(reward)
        return policy[state]

    plan = tabmdp.evaluate(cat, policy).utilities
    pure.run_trials(cat, mouse, TRIALS, max_steps=STEPS, adversary_utilities=plan)
    eating, caught = sum(r in (1, -2) for r in rewards), sum(r < 0 for r in rewards)
    return eating / len(rewards), caught / len(rewards)


for name, rho in (("R", 1), ("M", 0.5), ("A", 0)):
    policy = tabmdp.solve(world.with_adversary(rho)).policy
    for cat_name, cat_rho in (("blind", 1), ("clairvoyant", 0)):
        eating, caught = shares(policy, world.with_adversary(cat_rho))
        print(f"{name}-mouse, {cat_name} cat: on the cheese {eating:.0%}, caught {caught:.1%}")
