"""Where a model's moves can lead, whatever the odds. γ = 1 rests on these questions."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from ..model import Model

Moves = set[tuple[int, int]]  # (state, action)


def moves_of(mdp: Model, policy: Sequence[int] | None = None) -> Moves:
    """The policy's moves; without a policy, all moves."""
    return {(s, a) for s in mdp.states for a in mdp.actions(s) if policy is None or a == policy[s]}


def owners(moves: Moves) -> set[int]:
    return {state for state, _ in moves}


def successors(mdp: Model, move: tuple[int, int]) -> set[int]:
    return {successor for _, successor in mdp.transitions(*move)}


def entrances(mdp: Model, moves: Moves) -> dict[int, list[tuple[int, int]]]:
    """For each state, the moves that can lead to it."""
    into = defaultdict(list)
    for move in moves:
        for successor in successors(mdp, move):
            into[successor].append(move)
    return into


def reachable(sources: Iterable[int], neighbours: Callable[[int], Iterable[int]]) -> set[int]:
    queue = list(sources)
    found = set(queue)
    for state in queue:
        new = set(neighbours(state)) - found
        found |= new
        queue += new
    return found


def distances(mdp: Model, moves: Moves, targets: set[int], surely: bool = False) -> dict[int, int]:
    """Steps to a target from each state that can reach one: with luck, or `surely` without any."""
    into = entrances(mdp, moves)
    missing = {move: len(successors(mdp, move)) if surely else 1 for move in moves}
    distance = dict.fromkeys(targets, 0)
    queue = list(targets)
    for nearer in queue:
        for state, action in into[nearer]:
            missing[state, action] -= 1
            if missing[state, action] == 0 and state not in distance:
                distance[state] = distance[nearer] + 1
                queue.append(state)
    return distance


def approach(mdp: Model, moves: Moves, targets: set[int], policy: Sequence[int]) -> list[int]:
    """The policy, with each state switched to the move likeliest to bring it nearer a target.

    An action that is already among the likeliest stays.
    """
    distance = distances(mdp, moves, targets, surely=mdp.rho == 0)

    def progress(state: int, action: int) -> float:
        chance = 0.0
        for probability, successor in mdp.transitions(state, action):
            if distance.get(successor, distance[state]) < distance[state]:
                chance += probability
            elif mdp.rho == 0:
                return 0.0
        return chance

    steered = list(policy)
    for state in distance.keys() - targets:
        options = [action for action in mdp.actions(state) if (state, action) in moves]
        steered[state] = max(options, key=lambda a: (progress(state, a), a == policy[state]))
    return steered


def without_dead_ends(mdp: Model, moves: Moves, goals: set[int]) -> Moves:
    """Drop the moves that risk a state, other than a goal, from which no move leads on."""
    onward = {move for move in moves if successors(mdp, move) != {move[0]}}
    into, ways_out = entrances(mdp, onward), Counter(state for state, _ in onward)
    kept = set(moves)
    dead_ends = [state for state in into if not ways_out[state] and state not in goals]
    for dead_end in dead_ends:
        for state, action in kept.intersection(into[dead_end]):
            kept.remove((state, action))
            ways_out[state] -= 1
            if not ways_out[state] and state not in goals:
                dead_ends.append(state)
    return kept


def safe_moves(mdp: Model, moves: Moves, goals: set[int]) -> Moves:
    """The moves after which some policy still reaches a goal with probability 1."""
    while True:
        hopeful = set(distances(mdp, moves, goals, surely=mdp.rho == 0))
        kept = {move for move in moves if move[0] in hopeful and successors(mdp, move) <= hopeful}
        if kept == moves:
            return moves
        moves = without_dead_ends(mdp, kept, goals)


def components(mdp: Model, moves: Moves) -> dict[int, int]:
    """A label for each state of the moves, shared by those that can reach each other (Kosaraju)."""
    ahead: dict[int, list[int]] = defaultdict(list)
    for move in moves:
        ahead[move[0]] += successors(mdp, move)
    finished, seen, path = [], set(), []
    for root in sorted(owners(moves)):
        if root not in seen:
            seen.add(root)
            path.append(root)
        while path:
            if not ahead[path[-1]]:
                finished.append(path.pop())
            elif (state := ahead[path[-1]].pop()) not in seen:
                seen.add(state)
                path.append(state)

    into, label = entrances(mdp, moves), dict[int, int]()
    for root in reversed(finished):
        if root not in label:
            members = reachable([root], lambda s: [t for t, _ in into[s] if t not in label])
            label.update(dict.fromkeys(members, root))
    return label


def end_components(mdp: Model, moves: Moves) -> list[Moves]:
    """The largest sets of moves within which a policy can stay forever, and get everywhere."""
    while True:
        moves = without_dead_ends(mdp, moves, goals=set())
        label = components(mdp, moves)
        kept = {m for m in moves if all(label[s] == label[m[0]] for s in successors(mdp, m))}
        if kept == moves:
            break
        moves = kept
    groups = defaultdict(set)
    for move in moves:
        groups[label[move[0]]].add(move)
    return list(groups.values())
