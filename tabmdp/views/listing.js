// The algorithm's own code, with the line of the current step marked.

class Listing {
  open(tab) {
    const { sources, marks } = data.listings[tab];
    const blocks = sources.map(({ first, lines }) => lines.map((text, n) => this.line(text, first + n)));
    const titled = blocks.flatMap((lines, n) => [element("h2", "faint", sources[n].file), ...lines]);
    byId("listing").replaceChildren(...titled);
    byId("listing").scrollTo(0, 0);
    Object.assign(this, { tab, marks, lines: blocks[0], stage: undefined });
  }

  line(text, number) {
    const [, indent, code, remark] = text.match(/^( *)(.*?)((?:#|""").*)?$/);
    const line = element("code", "line", indent + code, element("span", "remark", remark ?? ""));
    line.dataset.number = number;
    line.style.setProperty("--indent", indent.length);
    return line;
  }

  // It scrolls only when the mark moves, so that one can read on while the steps play.
  show(tab, stage) {
    if (tab !== this.tab) this.open(tab);
    if (stage === this.stage) return;
    this.stage = stage;
    const marked = this.lines.filter((line) =>
      line.classList.toggle("marked", this.marks[stage].includes(+line.dataset.number)),
    );
    if (!marked.length) return; // somebody has rewritten the algorithm
    const span = new Range();
    span.setStartBefore(marked[0]);
    span.setEndAfter(marked.at(-1));
    reveal(span, byId("listing"));
  }
}
