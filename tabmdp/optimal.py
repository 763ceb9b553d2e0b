"""Which actions a result shows to be optimal."""

import math
from collections.abc import Sequence
from functools import cached_property

from .pure import MDP
from .pure.fates import pay
from .pure.utilities import best_actions, lookahead

SMALL = 50_000  # transitions, up to which `solve` settles the utilities as finely as floats allow


class OptimalActions:
    def __init__(
        self,
        mdp: MDP,
        gamma: float,
        utilities: Sequence[float],
        policy: Sequence[int],
        error_bound: float,
    ) -> None:
        self.mdp, self.gamma, self.policy, self.error_bound = mdp, gamma, policy, error_bound
        self.gaining = {state for state, utility in enumerate(utilities) if utility == math.inf}
        # From a finite state, a move that can reach +∞ also risks −∞.
        self.utilities = [-math.inf if utility == math.inf else utility for utility in utilities]

    def __call__(self, state: int) -> list[int]:
        if len(actions := self.mdp.actions(state)) <= 1:
            return list(actions)
        if state in self.gaining:
            return [self.policy[state]]
        tied = self._tied(state)
        # At γ = 1 a free loop ties with the best move, but is worth 0.
        if self.gamma == 1 and len(tied) > 1 and self.utilities[state] > self.error_bound:
            return [a for a in tied if a == self.policy[state] or self._moves_on(state, a)]
        return tied

    @cached_property
    def _is_small(self) -> bool:
        rows = self.mdp.rows
        lengths = (len(rows.successors[rows.entries(row)]) for row in range(len(rows.actions)))
        return len(rows.actions) <= SMALL and sum(lengths) <= SMALL

    def _tied(self, state: int) -> list[int]:
        """By the tie rule; in a large model, also those that the error bound cannot tell apart."""
        mdp, utilities = self.mdp, self.utilities
        tied = best_actions(mdp, state, utilities, self.gamma)
        if self._is_small or not tied:
            return tied
        worth = {a: lookahead(mdp, state, utilities, a, self.gamma) for a in mdp.actions(state)}
        least = worth[tied[0]] - 2 * self.gamma * self.error_bound
        return [action for action in worth if action in tied or worth[action] >= least]

    def _moves_on(self, state: int, action: int) -> bool:
        """Whether tied moves lead on from this one to some reward or end, without coming back."""
        moves, seen = [(state, action)], {state}
        while moves:
            move = moves.pop()
            if pay(self.mdp, move) != 0:
                return True
            for _, successor in self.mdp.transitions(*move):
                level = math.isclose(
                    self.utilities[successor], self.utilities[state], abs_tol=2 * self.error_bound
                )
                if not (level and self.mdp.actions(successor)):
                    return True
                if successor not in seen:
                    seen.add(successor)
                    moves += [(successor, onward) for onward in self._tied(successor)]
        return False
