"""Arrays as pymdptoolbox takes them: P[action, state, next] and R[state, action]."""

import numpy as np

import tabmdp

# A machine is good, worn or broken. It can be run or replaced.
P = np.array([[[0.7, 0.3, 0], [0, 0.6, 0.4], [0, 0, 1]], [[1, 0, 0], [1, 0, 0], [1, 0, 0]]])
R = np.array([[10, -15], [6, -15], [0, -15]])

mdp = tabmdp.from_arrays(
    P,
    R,
    layout="action,state,next",
    state_names=["good", "worn", "broken"],
    action_names=["run", "replace"],
)
for state, answer in tabmdp.solve(mdp, gamma=0.9).by_name.items():
    print(f"{state}: {answer.action}, worth {answer.utility:.2f}")
