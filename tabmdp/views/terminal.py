"""Results as text: a picture for a grid world, and a table for any other model."""

from ..result import Result

ARROWS, ASCII_ARROWS = "↑↓←→", "^v<>"
WIDTH, TABLE_ROWS = 80, 40


def draw(result: Result, unicode: bool = True) -> str:
    shape = result.mdp.shape
    if shape and len(shape) == 2 and max(shape) <= TABLE_ROWS:
        return _grid(result, *shape, ARROWS if unicode else ASCII_ARROWS)
    return _table(result)


def _grid(result: Result, columns: int, rows: int, arrows: str) -> str:
    """Wide grids are cut into bands of columns, one below the other."""
    mdp = result.mdp
    cells = [
        f"{result.utilities[state]:.3f} {arrows[result.policy[state]]}"
        if mdp.actions(state)
        else f"{result.utilities[state]:+.3f}  "
        if mdp.is_terminal(state)
        else "######  "
        for state in mdp.states
    ]
    width = max(map(len, cells)) + 2
    per_band = max(WIDTH // width, 1)
    return "\n\n".join(
        "\n".join(
            "".join(cells[column * rows + row].rjust(width) for column in band).rstrip()
            for row in range(rows)
        )
        for band in (range(columns)[at : at + per_band] for at in range(0, columns, per_band))
    )


def _table(result: Result) -> str:
    mdp = result.mdp
    states, actions = mdp.state_names or mdp.states, mdp.action_names or range(mdp.num_actions)
    table = [("state", "utility", "action")] + [
        (
            str(states[state]),
            "X" if mdp.is_wall(state) else f"{result.utilities[state]:.6f}",
            str(actions[result.policy[state]]) if mdp.actions(state) else "",
        )
        for state in mdp.states[:TABLE_ROWS]
    ]
    widths = [max(len(line[column]) for line in table) for column in range(2)]
    lines = [f"{s:<{widths[0]}}  {u:>{widths[1]}}  {a}".rstrip() for s, u, a in table]
    if mdp.num_states > TABLE_ROWS:
        lines.append(f"... and {mdp.num_states - TABLE_ROWS:,} more states; --json has them all")
    return "\n".join(lines)
