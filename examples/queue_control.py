"""When to pay for a faster server, judged by the cost per step in the long run."""

import tabmdp

ROOM, ARRIVAL = 30, 0.3
SERVICE = {"slow": 0.25, "fast": 0.6}
FEE = {"slow": 0, "fast": 8}


def step(waiting, speed):
    reward = -waiting - FEE[speed]
    yield ARRIVAL, min(waiting + 1, ROOM), reward
    yield SERVICE[speed], max(waiting - 1, 0), reward
    yield 1 - ARRIVAL - SERVICE[speed], waiting, reward


result = tabmdp.solve_average(tabmdp.from_function(step, start=0, actions=SERVICE))
threshold = min(waiting for waiting, answer in result.by_name.items() if answer.action == "fast")
print(f"serve fast from {threshold} waiting, at a cost of {-result.gain:.4f} per step")
