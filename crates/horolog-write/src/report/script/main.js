// The trace and the position that the page shows, and the keys and buttons that change them.

const PLAY_MILLISECONDS = 600;
const PAGE_STEPS = 20;

class Player {
  constructor() {
    /** @type {Timeline | undefined} */
    this.timeline = undefined;
    this.trace = 0;
    this.position = 0;
    this.playing = 0;
    this.linking = 0;
    this.slider = byId("slider", HTMLInputElement);
    this.buttons = [...document.querySelectorAll("button[data-trace]")];
    const go = (/** @type {number} */ position) => this.jump(position);
    this.gallery = new Gallery((process, part) => go(this.timeline?.nextUse(this.position, process, part) ?? this.position));
    this.lists = [new StepList(go), new ValueList(() => this.show(this.position)), ...(report.isNet ? [] : [new Chart(go)])];
  }

  /**
   * @param {number} trace
   * @param {number} position
   */
  open(trace, position) {
    const timeline = new Timeline(report.traces[trace]);
    [this.trace, this.timeline] = [trace, timeline];
    this.buttons.forEach((button, index) => button.setAttribute("aria-pressed", `${index === trace}`));
    this.buttons[trace].scrollIntoView({ block: "nearest" });
    this.slider.max = `${timeline.end}`;
    this.slider.style.setProperty("--stem", `${timeline.loop === undefined ? 100 : (100 * timeline.loop) / timeline.end}%`);
    byId("loop", HTMLElement).hidden = timeline.loop === undefined;
    this.play(false);
    this.position = position;
    this.refresh();
  }

  /** Builds the views anew, for another trace or another size. */
  refresh() {
    const { timeline } = this;
    if (timeline) this.lists.forEach((list) => list.open(timeline));
    this.gallery.fit();
    this.show(this.position);
  }

  /** @param {number} wanted */
  show(wanted) {
    const { timeline } = this;
    if (!timeline) return;
    const position = (this.position = Math.max(0, Math.min(timeline.end, wanted)));
    for (const view of [...this.lists, this.gallery]) view.show(timeline, position);
    this.slider.valueAsNumber = position;
    const time = report.isNet ? "" : ` · time ${timeline.times[position]}`;
    byId("position", HTMLElement).textContent = `step ${timeline.counts[position]} of ${timeline.counts[timeline.end]}${time}`;
    // Browsers limit how often a page may change its address.
    clearTimeout(this.linking);
    this.linking = setTimeout(() => history.replaceState(null, "", `#${this.trace + 1}:${position}`), 400);
  }

  /** @param {number} position */
  jump(position) {
    this.play(false);
    this.show(position);
  }

  /** @param {boolean} on */
  play(on) {
    const { timeline } = this;
    clearInterval(this.playing);
    this.playing = 0;
    byId("play", HTMLElement).setAttribute("aria-pressed", `${on}`);
    if (!on || !timeline) return;
    const again = timeline.loop === undefined ? 0 : timeline.loop + 1;
    const advance = () => {
      this.show(this.position === timeline.end ? again : this.position + 1);
      if (this.position === timeline.end && timeline.loop === undefined) this.play(false);
    };
    this.playing = setInterval(advance, PLAY_MILLISECONDS);
    advance();
  }

  /** Opens what the address names, or else the end of the first trace of a failed query. */
  followLink() {
    const [, number, position] = /^#(\d+):(\d+)$/.exec(location.hash) ?? [];
    const failed = this.buttons.findIndex((button) => button.closest("tr")?.querySelector(".failed"));
    if (report.traces[Number(number) - 1]) this.open(Number(number) - 1, Number(position));
    else if (report.traces.length > 0) this.open(Math.max(0, failed), Infinity);
  }

  listen() {
    const by = (/** @type {number} */ steps) => () => this.jump(this.position + steps);
    const turn = (/** @type {number} */ traces) => () =>
      this.open((this.trace + traces + report.traces.length) % report.traces.length, Infinity);
    /** @type {{button?: string, keys: string[], act: () => void}[]} */
    const commands = [
      { button: "first", keys: ["Home"], act: by(-Infinity) },
      { button: "back", keys: ["ArrowLeft", "ArrowUp", "k"], act: by(-1) },
      { button: "next", keys: ["ArrowRight", "ArrowDown", "j"], act: by(1) },
      { button: "last", keys: ["End"], act: by(Infinity) },
      { button: "play", keys: [" "], act: () => this.play(this.playing === 0) },
      { button: "loop", keys: ["l", "L"], act: () => this.jump(this.timeline?.loop ?? this.position) },
      { keys: ["PageUp"], act: by(-PAGE_STEPS) },
      { keys: ["PageDown"], act: by(PAGE_STEPS) },
      { keys: ["["], act: turn(-1) },
      { keys: ["]"], act: turn(1) },
    ];
    for (const { button, act } of commands) if (button) byId(button, HTMLElement).addEventListener("click", act);
    document.addEventListener("keydown", (event) => {
      const isTyping = event.target instanceof HTMLInputElement && event.target !== this.slider;
      const command = commands.find(({ keys }) => keys.includes(event.key));
      if (!command || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      command.act();
    });
    this.slider.addEventListener("input", () => this.jump(this.slider.valueAsNumber));
    this.gallery.zoom.addEventListener("pointerup", () => this.gallery.zoom.blur());
    byId("queries", HTMLElement).addEventListener("click", ({ target }) => {
      if (!(target instanceof Element)) return;
      const button = target.closest("button") ?? target.closest("tr")?.querySelector("button");
      if (button) this.open(this.buttons.indexOf(button), Infinity);
    });
    const panes = ["automata-panel", "chart-panel"].map((id) => byId(id, HTMLElement));
    for (const [own, other] of [panes, [...panes].reverse()]) {
      const button = own.querySelector(".widen");
      button?.addEventListener("click", () => {
        other.hidden = own.classList.toggle("wide");
        button.ariaPressed = `${other.hidden}`;
        this.refresh();
      });
    }
    addEventListener("resize", () => this.refresh());
    addEventListener("hashchange", () => this.followLink());
  }
}

function start() {
  byId("theme", HTMLElement).addEventListener("click", () => {
    const { style } = document.documentElement;
    const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = isDark ? "light" : "dark";
  });
  const [viewer, isStill] = [byId("viewer", HTMLElement), report.traces.length === 0];
  byId("queries", HTMLElement).classList.toggle("alone", isStill);
  document.querySelector("#queries .failed")?.scrollIntoView({ block: "nearest" });
  if (isStill && (report.isNet || report.processes.length === 0)) return;
  viewer.className = isStill ? "still" : report.isNet ? "net" : "";
  viewer.hidden = false;
  const player = new Player();
  if (isStill) return player.gallery.fit();
  player.listen();
  player.followLink();
}

start();
