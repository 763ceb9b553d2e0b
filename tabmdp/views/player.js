// The buttons and slider that step through a tab's frames. Each tab keeps its place.

const FRAME_MILLISECONDS = 450;
const KEYS = { "<": "first", ",": "back", p: "play", ".": "forward", ">": "last" };

// A round of policy iteration has two frames, which the address calls 2 and 2b.
const frameName = (frames, at) => `${frames[at].number}${frames[at - 1]?.number === frames[at].number ? "b" : ""}`;

class Player {
  // Each track has its `frames`, and its `key` in the address.
  constructor(tracks, onChange) {
    this.tracks = tracks;
    this.onChange = onChange;
    const byHand = (where) => () => {
      this.pause();
      this.go(where());
    };
    byId("first").onclick = byHand(() => 0);
    byId("back").onclick = byHand(() => this.track.at - 1);
    byId("forward").onclick = byHand(() => this.track.at + 1);
    byId("last").onclick = byHand(() => this.end);
    byId("slider").oninput = byHand(() => byId("slider").valueAsNumber);
    byId("play").onclick = () => (this.timer ? this.pause() : this.play());
    document.onkeydown = (event) => {
      const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey;
      if (isPlain && KEYS[event.key] && !byId("player").hidden) byId(KEYS[event.key]).click();
    };
  }

  saved() {
    return Object.fromEntries(this.tracks.map(({ key, frames, at }) => [key, at ? frameName(frames, at) : undefined]));
  }

  // A step that was not recorded gives way to the last one before it.
  restore(keys) {
    for (const track of this.tracks) {
      const { frames } = track;
      const wanted = keys.get(track.key);
      const named = frames.findIndex((_, at) => frameName(frames, at) === wanted);
      track.at =
        named < 0
          ? Math.max(
              frames.findLastIndex(({ number }) => number <= parseInt(wanted)),
              0,
            )
          : named;
    }
  }

  get end() {
    return this.track.frames.length - 1;
  }

  // Without a track, the player hides.
  show(track) {
    if (track !== this.track) this.pause();
    this.track = track;
    byId("player").hidden = !track || this.end < 1;
    if (track) Object.assign(byId("slider"), { max: this.end, value: track.at });
  }

  go(at) {
    this.track.at = Math.max(Math.min(at, this.end), 0);
    this.onChange();
  }

  play() {
    if (this.track.at === this.end) this.go(0);
    byId("play").textContent = "Pause";
    byId("status").setAttribute("aria-live", "off"); // a screen reader could not keep up
    this.timer = setInterval(
      () => (this.track.at === this.end ? this.pause() : this.go(this.track.at + 1)),
      FRAME_MILLISECONDS,
    );
  }

  pause() {
    this.timer = clearInterval(this.timer);
    byId("play").textContent = "Play";
    byId("status").setAttribute("aria-live", "polite");
  }
}
