"""Arrays as QuantEcon's DiscreteDP takes them: R[state, action] and Q[state, action, next]."""

import math

import tabmdp

# A field is fresh (0) or tired (1). Resting (0) restores it, and only a fresh one can be sown (1).
R = [[0, 10], [0, -math.inf]]  # -inf marks an action that is not available
Q = [[[1, 0], [0.5, 0.5]], [[1, 0], [0, 1]]]

result = tabmdp.solve(tabmdp.from_arrays(Q, R, layout="state,action,next"), gamma=0.9)
print("policy", result.policy, "utilities", [round(value, 3) for value in result.utilities])
