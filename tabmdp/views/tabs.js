// The tabs, and what each says. `unit` names a step, and is its key in the address.

const TABS = {
  solution: {
    names: ["Solution", "Solution"],
    about:
      "The optimal utilities and policy; several arrows are a tie. Pick a state for its backup. A changed arrow turns yellow, beside the old one.",
    result: "U(s) = R(s) + best value",
    reading: () => "The best actions are in bold. Small print names each next state s′.",
  },
  value: {
    names: ["Value iteration", "Value it."],
    about:
      "Each sweep backs every state up from the utilities of the sweep before. A changed arrow turns yellow, beside the old one.",
    unit: "sweep",
    result: "U′(s) = R(s) + best value",
    reading: ({ number }) => `U(s′) is from sweep ${number - 1}. The best actions are in bold.`,
  },
  policy: {
    names: ["Policy iteration", "Policy it."],
    about:
      "Each round evaluates the policy, and then replaces any action that another beats. A changed arrow turns yellow, beside the old one.",
    unit: "round",
    stages: { evaluate: "evaluation", improve: "improvement", done: "improvement" },
    result: "U(s) = R(s) + value of π(s)",
    reading: () => "The policy's action π(s) is in bold.",
  },
  adp: {
    names: ["Passive ADP", "ADP"],
    about: "The agent follows the optimal policy, counts what happens, and evaluates the policy on those counts.",
    unit: "trial",
    result: "U(s) = R(s) + value",
    reading: () => "P(s′) is the share of the agent's moves from here that ended in s′.",
  },
  chase: {
    names: ["The chase", "Chase"],
    about: "Each mouse follows the best policy against the cat that it expects, and meets all three.",
    unit: "step",
  },
};

class Tabs {
  constructor(onChange) {
    this.offered = Object.keys(TABS).filter((tab) => tab !== "chase" || data.chase);
    for (const tab of this.offered) {
      const [long, short] = TABS[tab].names;
      const button = element("button", "", element("span", "long", long), element("span", "short", short));
      button.id = `tab-${tab}`;
      button.onclick = () => {
        this.current = tab;
        onChange();
      };
      byId("tabs").append(button);
    }
  }

  saved() {
    return { tab: this.current };
  }

  restore(keys) {
    this.current = this.offered.includes(keys.get("tab")) ? keys.get("tab") : "solution";
  }

  show() {
    for (const button of byId("tabs").children)
      button.setAttribute("aria-pressed", button.id === `tab-${this.current}`);
    byId("about").textContent = TABS[this.current].about;
  }
}
