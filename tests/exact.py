"""Utilities in exact fractions, by linear algebra and enumeration: no sweeps, no shared code."""

import math
from fractions import Fraction
from itertools import product


class Undefined(Exception):
    """At gamma = 1, a loop of rewards that sum to nothing on average."""


def solve_linear(matrix, right):
    rows = [[*row, value] for row, value in zip(matrix, right, strict=True)]
    for column in range(len(rows)):
        pivot = next(r for r in range(column, len(rows)) if rows[r][column])
        rows[column], rows[pivot] = rows[pivot], rows[column]
        rows[column] = [x / rows[column][column] for x in rows[column]]
        for r, row in enumerate(rows):
            if r != column and row[column]:
                rows[r] = [x - row[column] * y for x, y in zip(row, rows[column], strict=True)]
    return [row[-1] for row in rows]


def step(mdp, state, action, reply):
    """The reward and the row of chances when the adversary answers with the successor `reply`."""
    row, reward = [Fraction(0)] * mdp.num_states, Fraction(mdp.reward(state))
    if mdp.actions(state):
        outcomes = mdp.outcomes(state, action)
        total = sum(Fraction(chance) for chance, _, _ in outcomes)
        for chance, successor, paid in outcomes:
            row[successor] += Fraction(mdp.rho) * Fraction(chance) / total
            reward += Fraction(paid) * Fraction(chance) / total
        row[reply] += 1 - Fraction(mdp.rho)
    return reward, row


def chain_utilities(steps, gamma):
    rewards, rows = map(list, zip(*steps, strict=True))
    states = range(len(rows))
    infinite = {}
    if gamma == 1:
        reach = [{s} | {t for t in states if rows[s][t]} for s in states]
        for _ in states:
            reach = [set().union(*(reach[t] for t in reach[s])) for s in states]
        recurrent = [s for s in states if any(rows[s]) and all(s in reach[t] for t in reach[s])]
        gains = {s: gain(sorted(reach[s]), rewards, rows) for s in recurrent}
        for s in states:
            ahead = [gains[t] for t in reach[s] if t in gains]
            if any(ahead):
                infinite[s] = -math.inf if min(ahead) < 0 else math.inf
        for s in recurrent:
            rows[s] = [Fraction(0)] * len(rows)
    matrix = [[(s == t) - Fraction(gamma) * rows[s][t] for t in states] for s in states]
    return [infinite.get(s, value) for s, value in enumerate(solve_linear(matrix, rewards))]


def gain(loop, rewards, rows):
    balance = [[rows[s][t] - (s == t) for s in loop] for t in loop[1:]]
    shares = solve_linear([[Fraction(1)] * len(loop), *balance], [1] + [0] * len(balance))
    mean = sum(share * rewards[s] for share, s in zip(shares, loop, strict=True))
    if mean == 0 and any(rewards[s] for s in loop):
        raise Undefined
    return mean


def replies(mdp, state, action):
    possible = sorted({t for _, t in mdp.transitions(state, action)}) if mdp.actions(state) else [0]
    return possible if mdp.rho < 1 else possible[:1]


def evaluate(mdp, policy, gamma):
    """The policy's utilities, against the adversary's best stationary reply."""
    options = [[step(mdp, s, a, t) for t in replies(mdp, s, a)] for s, a in enumerate(policy)]
    if gamma == 1:
        chains = [chain_utilities(steps, gamma) for steps in product(*options)]
        return [min(values) for values in zip(*chains, strict=True)]
    steps = [choices[0] for choices in options]
    while True:
        utilities = chain_utilities(steps, gamma)
        worse = [
            min([now, *choices], key=lambda each: worth(each, utilities, gamma))
            for now, choices in zip(steps, options, strict=True)
        ]
        if worse == steps:
            return utilities
        steps = worse


def stakes(mdp, policy, gamma):
    """The policy's utilities with every reward counted as a gain, against its worst adversary."""
    utilities, steps = evaluate(mdp, policy, gamma), []
    for state, action in enumerate(policy):
        gross, row = abs(Fraction(mdp.reward(state))), [Fraction(0)] * mdp.num_states
        if mdp.actions(state):
            options = replies(mdp, state, action)
            worst = [t for t in options if utilities[t] == min(utilities[o] for o in options)]
            rows = [step(mdp, state, action, reply)[1] for reply in worst]
            row = [sum(chances) / len(rows) for chances in zip(*rows, strict=True)]
            gross += sum(Fraction(p) * abs(Fraction(r)) for p, _, r in mdp.outcomes(state, action))
        steps.append((gross, row))
    return chain_utilities(steps, gamma)


def worth(each, utilities, gamma):
    reward, row = each
    return reward + Fraction(gamma) * sum(p * u for p, u in zip(row, utilities, strict=True))


def solve(mdp, gamma):
    """The optimal utilities."""
    options = [mdp.actions(state) or [0] for state in mdp.states]
    if gamma == 1:
        every = [evaluate(mdp, policy, gamma) for policy in product(*options)]
        return [max(values) for values in zip(*every, strict=True)]

    def value(state, action):
        answers = replies(mdp, state, action)
        return min(worth(step(mdp, state, action, t), utilities, gamma) for t in answers)

    policy = [choices[0] for choices in options]
    while True:
        utilities = evaluate(mdp, policy, gamma)
        better = [max([policy[s], *options[s]], key=lambda a, s=s: value(s, a)) for s in mdp.states]
        if better == policy:
            return utilities
        policy = better
