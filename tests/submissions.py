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
    hint: str | None  # what the hint must mention; None if there may be no hint
    style: str = "book"
    more: tuple = ()  # further (old, new)

    @property
    def file(self):
        return "utilities.c" if self.subject.startswith("calc_") else f"{self.subject}.c"

    @property
    def edit(self):
        return self.file, self.old, self.new

    def folder(self, place):
        edits = [self.edit, *((self.file, *pair) for pair in self.more)]
        return submission(place, *edits, styles=("kit", self.style), only=[self.file])


def wordy(subject, old, new, hint, *more):
    return Fault(subject, old, new, hint, "wordy", more)


PE, VI, PI = "policy_evaluation", "value_iteration", "policy_iteration"
DELTA = "delta = fmax(delta, fabs(updated[s] - utilities[s]));"
COPY = "sizeof(double) * p_mdp->numStates"
VALID = "prevValid = !p_mdp->terminal[state];"
STORE = "Q[state][a] = reward;"
UNSET = "before setting it"
EVALUATE = "policy_evaluation(policy, p_mdp, epsilon, gamma, utilities);"
LEARN, ESTIMATE = "  if (prevValid) {", "    estimate(state);"
TRIES = "state_action_freq[prevState][prevAction] += 1;"
COUNT = "outcome_freq[state][prevState][prevAction] += 1;"
REWARD = "p_mdp->rewards[state] = reward;"
LOOP = "for (int t = 0; t < p_mdp->numStates; t++)"


def _sweep_faults(subject):
    return [
        Fault(subject, DELTA, f"if (!p_mdp->terminal[s]) {DELTA}", "left out of delta"),
        Fault(subject, "gamma * ", "", "gamma was left out"),
        Fault(subject, COPY, "p_mdp->numStates", "has no sizeof"),
        Fault(subject, DELTA, f"updated[s] = (int)updated[s]; {DELTA}", "through an int"),
        Fault(subject, "fabs(", "(", "decreases"),
        Fault(subject, "fabs(", "abs(", "not abs"),
        Fault(subject, "fmax(delta, ", "(", "last state's change"),
        *(
            Fault(subject, "do {", "int n = 0; do {", f"after {cap:,} ", more=[("while (", test)])
            for cap, test in [(100, "while (++n < 100 && "), (1000, "while (n++ < 1000 && ")]
        ),
    ]


def _learning_faults(subject):
    return [
        Fault(subject, VALID, "", "no move is ever"),
        Fault(subject, VALID, "prevValid = 1;", "not cleared"),
        Fault(subject, "gamma * ", "", "gamma was left out"),
        Fault(subject, "= prevReward +", "= reward +", "current reward"),
        Fault(subject, "prevReward = reward;", "", "counts as 0"),
        Fault(subject, "prevState = state;", "", "prevState is never set"),
        Fault(subject, "double sample", "int sample", None),
    ]


FAULTS = [
    Fault("calc_eu", "[next][state]", "[state][next]", "[next][state][action]"),
    Fault("calc_eu", "double eu = 0", "int eu = 0", "through an int"),
    Fault("calc_eu", "double eu = 0", "double eu", UNSET),
    Fault("calc_eu", "next = 0", "next = 1", "the first state"),
    Fault("calc_eu", "next < p_mdp", "next <= p_mdp", None),
    Fault("calc_meu", "*action = candidate", "*action = i", "position"),
    Fault("calc_meu", "p_mdp->actions[state][i]", "i", "position"),
    Fault("calc_meu", "*action = candidate", "if (i) *action = candidate", "action 0"),
    Fault("calc_meu", "i == 0 || ", "", "started at 0"),
    Fault("calc_meu", "i == 0 || eu > *meu", "eu > (*meu = i ? *meu : -100)", "started at -100"),
    Fault("calc_meu", "eu > *meu", "eu < *meu", "keeps the smaller"),
    Fault("calc_meu", "double eu = calc", "int eu = calc", "through an int"),
    wordy("calc_eu", "utilities[to]", "utilities[state]", "successor's utility"),
    wordy("calc_eu", "return total", "return total / p_mdp->numStates", None),
    wordy("calc_meu", "top = -INFINITY", "top", UNSET),
    wordy("calc_meu", "top = -INFINITY", "top = -1", "started at -1,"),
    wordy("calc_meu", "top = worth;", "", None),
    wordy("calc_meu", "k < count", "k < count && k < 2", None),
    *_sweep_faults(PE),
    *_sweep_faults(VI),
    Fault(PE, "delta = 0;", "", None, more=[("delta;", "delta = 0;")]),
    Fault(PE, "while (delta >", "while (delta <", "after one sweep"),
    Fault(PE, "policy[s]", "p_mdp->actions[s][0]", None),
    Fault(PE, "!p_mdp->terminal[s]", "policy[s] < p_mdp->numAvailableActions[s]", "position"),
    Fault(VI, "while (delta >", "while (delta <", "never changed"),
    Fault(VI, " * (1 - gamma) / gamma", "", "(1 - gamma) / gamma"),
    wordy(PE, "delta = epsilon + 1", "delta", UNSET),
    wordy(PE, "delta = epsilon + 1", "delta = 0", "never changed"),
    wordy(PE, "    delta = 0;", "", None),
    wordy(PE, "return p_mdp->rewards[s];", "return u[s];", "never set to its reward"),
    wordy(PE, "p_mdp->rewards[s] + gamma", "gamma", "reward was left out"),
    wordy(PE, "if (p_mdp->terminal", "if (!p_mdp->terminal", None),
    wordy(PE, "+ gamma", "- gamma", None),
    wordy(PE, "sizeof(double) * n", "sizeof(int) * n", None),
    wordy(PE, "fresh[s] = backup", "fresh[s] += backup", None),
    wordy(VI, "while (1)", "for (double d = 2 * epsilon; d > limit;)", None),
    wordy(VI, "+ gamma * meu", "+ meu", "gamma was left out"),
    wordy(VI, "fresh[s] = p_mdp->rewards[s];", "fresh[s] = 0;", "never set to its reward"),
    wordy(VI, "(1 - gamma) / gamma", "(1 - gamma) / gamma + 0.1", None),
    wordy(VI, "double meu;", "unsigned meu;", "unsigned int * is passed"),
    Fault(PI, "while (!unchanged)", "while (unchanged)", "inverted"),
    Fault(PI, "meu > calc", "meu >= calc", "counts a tie"),
    Fault(PI, "p_mdp, epsilon, gamma,", "p_mdp, gamma, epsilon,", "swapped"),
    Fault(PI, "p_mdp, epsilon, gamma,", "p_mdp, epsilon, 0.9,", "0.9 for gamma"),
    Fault(PI, "calc_meu(", "unchanged = 1; calc_meu(", "last round changed"),
    Fault(
        PI, "unchanged = 1;", "", "reset the flag", more=[("best, unchanged", "best, unchanged=1")]
    ),
    wordy(PI, "changes = 1,", "changes,", UNSET),
    wordy(PI, "changes = 1,", "changes = 0,", "never changed"),
    wordy(PI, "if (p_mdp->terminal[s])", "if (!s || p_mdp->terminal[s])", None),
    wordy(PI, "policy[s] = best;", "", None),
    wordy(PI, "double meu;", "unsigned int meu;", "unsigned int * is passed"),
    wordy(PI, "policy[s]) < meu", "policy[s]) + 0.5 < meu", None),
    Fault("adp", "prevValid = 1;", "", "no move is ever"),
    Fault("adp", "prevValid = 0;", "", "not cleared"),
    Fault("adp", " = p_mdp->rewards[state]", "", "not recorded"),
    Fault("adp", "/ tries;", "/ tries >= 1;", "as integers"),
    Fault("adp", "p_mdp, epsilon, gamma,", "p_mdp, gamma, epsilon,", "swapped"),
    Fault("adp", "return policy[state]", "return 0", None),
    Fault("adp", "outcome_freq[t]", "outcome_freq[state]", "outcome_freq[t]"),
    Fault("adp", "prevAction = policy[state];", "", "prevAction is never set"),
    wordy("adp", "count / tries", "(int)count / (int)tries", "as integers"),
    wordy("adp", "count / tries", "tries / count", "upside down"),
    wordy("adp", "count / tries", "count", "count itself"),
    wordy("adp", "count / tries", "count / (tries + 1)", None),
    wordy("adp", "count = outcome_freq[t]", "count = outcome_freq[state]", "outcome_freq[t]"),
    wordy("adp", "transitionProb[t][prevState]", "transitionProb[prevState][t]", "[next][state]"),
    wordy("adp", "transitionProb[t]", "transitionProb[state]", "belongs in transitionProb[t]"),
    wordy("adp", LOOP, "int t = state;", "only the outcome just seen"),
    wordy("adp", LOOP, LOOP.replace("t = 0", "t = 1"), "leaves out state 0"),
    wordy("adp", "!= 0) {", "== 0) {", "no move is ever learned from"),
    wordy("adp", TRIES, "", "never raised"),
    wordy("adp", COUNT, "", "no move is ever learned from"),
    wordy("adp", COUNT, COUNT.replace("+=", "="), "set to 1"),
    wordy(
        "adp", COUNT, COUNT.replace("[state][prevState]", "[prevState][state]"), "outcome_freq is"
    ),
    wordy("adp", ESTIMATE, "", "raised after", (TRIES, ESTIMATE + TRIES)),
    wordy("adp", REWARD, "p_mdp->rewards[prevState] = reward;", "recorded for prevState"),
    wordy("adp", REWARD, "p_mdp->rewards[state] = -reward;", None),
    wordy("adp", "0 == visited", "1 == visited", "not recorded"),
    wordy("adp", LEARN, "  else if (prevValid) {", "no move that leads to a new state"),
    wordy("adp", LEARN, "prevState = state, prevAction = policy[state];" + LEARN, "overwritten"),
    wordy("adp", LEARN, "if (prevValid && !p_mdp->terminal[state]) {", "at a terminal"),
    wordy("adp", "prevState = state;", "", "prevState is never set"),
    Fault("adp", "terminal[state]", "terminal[prevState]", "whether the previous state"),
    wordy("adp", EVALUATE, "", "never evaluated"),
    wordy("adp", EVALUATE, "", "before the model has learned", (LEARN, EVALUATE + LEARN)),
    wordy("adp", EVALUATE, "if (!p_mdp->terminal[state]) " + EVALUATE, "after every percept"),
    wordy("adp", EVALUATE, EVALUATE + "utilities[prevState] = reward;", None),
    wordy("adp", REWARD, "", "not recorded in p_mdp->rewards; also, ", (LOOP, "int t = state;")),
    *_learning_faults("td"),
    Fault("td", "60.0", "60", "divides integers"),
    Fault("td", "utilities[state] = reward", "", "not recorded"),
    Fault("td", "visited[state]++", "visited[state]", "later visits"),
    Fault("td", "++state_freq[prevState]", "state_freq[prevState]++", "raised after"),
    *_learning_faults("qlearn"),
    Fault("qlearn", STORE, ";", "never stored"),
    Fault("qlearn", "action(state, minTries)", "action(state, 0)", "Q alone"),
    Fault("qlearn", "a = p_mdp->actions[s][i];", "a = i;", "position"),
    Fault("qlearn", "i == 0 || ", "", None),
    Fault("qlearn", "< attempts", "<= attempts && attempts", "fewer than `attempts`"),
    Fault("qlearn", "best_action(state, 0)];", "best_action(state, minTries)];", None),
]

# Edits after which the wordy solution is still right.
HARMLESS = [
    wordy(PE, "if (p_mdp->terminal[s]) return p_mdp->rewards[s];", "", None),
    wordy(PE, "double moved", "float moved", None),
    wordy(
        PE,
        "fresh[s] = backup",
        "if (p_mdp->numAvailableActions[s] + p_mdp->terminal[s]) fresh[s] = backup",
        None,
    ),
    wordy(PE, "(delta > epsilon)", "(delta > epsilon * (1 - gamma) / gamma)", None),
    wordy(VI, "malloc(bytes)", "calloc(bytes, 1)", None),
    wordy(VI, "if (p_mdp->terminal[s])", "if (!p_mdp->numAvailableActions[s])", None),
    wordy(VI, "  free(fresh);", "  memcpy(utilities, fresh, bytes);", None),
    wordy(PI, "if (p_mdp->terminal[s]) continue;", "", None),
    wordy(PI, "u[s] = p_mdp->rewards[s];", ";", None),
    wordy(
        PI,
        "calc_eu(p_mdp, s, u, policy[s]) < meu",
        "p_mdp->numAvailableActions[s] && best != policy[s]",
        None,
    ),
    wordy("adp", "visited[state] = 1;", "", None),
    wordy("adp", "utilities[state] = reward;", "", None),
    wordy("adp", EVALUATE, "if (prevValid) " + EVALUATE, None),
    wordy("adp", "double count", "float count", None),
    wordy("adp", ESTIMATE, ESTIMATE + 'printf("%u %f\\n", state, utilities[state]);', None),
    wordy("adp", "    return 0;\n  }", "    return -1;\n  }", None),
]
