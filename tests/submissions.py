"""Lab folders, made from the right solutions in lab/ by short edits."""

import shutil
from pathlib import Path
from typing import NamedTuple

LAB = Path(__file__).with_name("lab")
BOOL_YEAR = (
    ("mdp.h", "unsigned int *terminal", "bool *terminal"),
    ("mdp.h", "<stdio.h>", "<stdio.h>\n#include <stdbool.h>"),
)


def submission(folder, *edits, styles=("kit", "book"), only=None):
    """Each edit is (file, old, new). `only` names the solution's files to keep beside the kit."""
    folder.mkdir(parents=True)
    for style in styles:
        for path in (LAB / style).iterdir():
            if style == "kit" or only is None or path.name in only:
                shutil.copy(path, folder)
    for name, old, new in edits:
        text = (folder / name).read_text()
        assert text.count(old) == 1, (name, old)
        (folder / name).write_text(text.replace(old, new))
    return folder


class Fault(NamedTuple):
    subject: str
    old: str
    new: str
    says: str  # what the report must mention

    @property
    def file(self):
        return "utilities.c" if self.subject.startswith("calc_") else f"{self.subject}.c"

    @property
    def edit(self):
        return self.file, self.old, self.new


DELTA = "delta = fmax(delta, fabs(updated[s] - utilities[s]));"
COPY = "sizeof(double) * p_mdp->numStates"
VALID = "prevValid = !p_mdp->terminal[state];"
STORE = "Q[state][a] = reward;"


def _sweep_faults(subject):
    return [
        Fault(subject, DELTA, f"if (!p_mdp->terminal[s]) {DELTA}", "left out of delta"),
        Fault(subject, "while (delta >", "while (delta <", "inverted"),
        Fault(subject, "gamma * ", "", "gamma was left out"),
        Fault(subject, COPY, "p_mdp->numStates", "has no sizeof"),
        Fault(subject, DELTA, f"updated[s] = (int)updated[s]; {DELTA}", "through an int"),
        Fault(subject, "fabs(", "(", "decreases"),
        Fault(subject, "fabs(", "abs(", "not abs"),
        Fault(subject, "fmax(delta, ", "(", "last state's change"),
    ]


def _learning_faults(subject):
    return [
        Fault(subject, VALID, "", "never set"),
        Fault(subject, VALID, "prevValid = 1;", "not cleared"),
        Fault(subject, "gamma * ", "", "gamma was left out"),
        Fault(subject, "= prevReward +", "= reward +", "current reward"),
        Fault(subject, "double sample", "int sample", "float-conversion"),
    ]


FAULTS = [
    Fault("calc_eu", "[next][state]", "[state][next]", "[next][state][action]"),
    Fault("calc_eu", "double eu = 0", "int eu = 0", "through an int"),
    Fault("calc_eu", "double eu = 0", "double eu", "uninitialized"),
    Fault("calc_eu", "next = 0", "next = 1", "leaves out"),
    Fault("calc_eu", "next < p_mdp", "next <= p_mdp", "crash at utilities.c:6"),
    Fault("calc_meu", "*action = candidate", "*action = i", "position"),
    Fault("calc_meu", "p_mdp->actions[state][i]", "i", "position"),
    Fault("calc_meu", "*action = candidate", "if (i) *action = candidate", "action 0"),
    Fault("calc_meu", "i == 0 || ", "", "started at 0"),
    Fault("calc_meu", "i == 0 || eu > *meu", "eu > (*meu = i ? *meu : -100)", "started at -100"),
    Fault("calc_meu", "eu > *meu", "eu < *meu", "keeps the smaller"),
    Fault("calc_meu", "double eu = calc", "int eu = calc", "through an int"),
    *_sweep_faults("policy_evaluation"),
    *_sweep_faults("value_iteration"),
    Fault("policy_evaluation", "if (!p_mdp->terminal[s]) ", "", "its reward alone"),
    Fault("policy_evaluation", "policy[s]", "p_mdp->actions[s][0]", "sweep 2 backs state 0"),
    Fault("value_iteration", " * (1 - gamma) / gamma", "", "(1 - gamma) / gamma"),
    Fault("policy_iteration", "while (!unchanged)", "while (unchanged)", "inverted"),
    Fault("policy_iteration", "meu > calc", "meu >= calc", "counts a tie"),
    Fault("policy_iteration", "p_mdp, epsilon, gamma,", "p_mdp, gamma, epsilon,", "swapped"),
    Fault("policy_iteration", "p_mdp, epsilon, gamma,", "p_mdp, epsilon, 0.9,", "0.9 for gamma"),
    Fault("policy_iteration", "calc_meu(", "unchanged = 1; calc_meu(", "another round"),
    Fault("adp", "prevValid = 1;", "", "never set"),
    Fault("adp", "prevValid = 0;", "", "not cleared"),
    Fault("adp", " = p_mdp->rewards[state]", "", "not recorded"),
    Fault("adp", "/ tries;", "/ tries >= 1;", "the counts now give"),
    Fault("adp", "p_mdp, epsilon, gamma,", "p_mdp, gamma, epsilon,", "swapped"),
    Fault("adp", "return policy[state]", "return 0", "returns policy["),
    *_learning_faults("td"),
    Fault("td", "60.0", "60", "divides integers"),
    Fault("td", "utilities[state] = reward", "", "not recorded"),
    Fault("td", "++state_freq[prevState]", "state_freq[prevState]++", "alpha(1)"),
    *_learning_faults("qlearn"),
    Fault("qlearn", STORE, ";", "never stored"),
    Fault("qlearn", "best = a;", "best = i;", "position"),
    Fault("qlearn", "i == 0 || ", "", "FAIL"),
    Fault("qlearn", "< attempts", "<= attempts && attempts", "fewer than `attempts`"),
    Fault("qlearn", "best_action(state, 0)];", "best_action(state, minTries)];", "max Q["),
]
