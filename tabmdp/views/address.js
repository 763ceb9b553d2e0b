// The view, in the address: #tab=policy&round=2b&state=8. Each part saves and restores its own keys.

class Address {
  constructor(parts, onChange) {
    this.parts = parts;
    window.onhashchange = () => {
      this.restore();
      onChange();
    };
  }

  restore() {
    clearTimeout(this.timer);
    const keys = new URLSearchParams(location.hash.slice(1));
    for (const part of this.parts) part.restore(keys);
  }

  // Browsers limit how often the address may change, and a notebook's frame has none.
  save() {
    if (location.protocol === "about:") return;
    const entries = this.parts.flatMap((part) => Object.entries(part.saved()));
    const keys = entries.filter(([, value]) => value !== undefined).map((entry) => entry.join("="));
    clearTimeout(this.timer);
    this.timer = setTimeout(() => history.replaceState(null, "", `#${keys.join("&")}`), 120);
  }
}
