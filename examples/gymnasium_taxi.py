"""Solve Gymnasium's Taxi, and let the policy drive the real environment."""

import gymnasium

import tabmdp

env = gymnasium.make("Taxi-v4")
mdp = tabmdp.from_gymnasium(env)
result = tabmdp.solve(mdp, gamma=0.99)
print(f"mean start value {sum(p * result.utilities[s] for p, s in mdp.starts()):.4f}")

observation, _ = env.reset(seed=0)
terminated = truncated = False
while not (terminated or truncated):
    observation, reward, terminated, truncated, _ = env.step(result.policy[observation])
print("delivered" if terminated else "out of time")
