// The clocks and variables at the current position, with what its step has changed.

class ValueList {
  /** @param {() => void} refresh */
  constructor(refresh) {
    this.rows = new Rows(byId("values", HTMLElement), 20);
    this.filter = byId("filter", HTMLInputElement);
    /** @type {(string | number)[]} headings, and indices of values */
    this.items = [];
    /** @type {Trace["values"]} */
    this.values = [];
    /** The list goes to each change until the user scrolls to something else. */
    this.follows = true;
    for (const event of ["wheel", "pointerdown"]) {
      this.rows.scroller.addEventListener(event, () => (this.follows = false), { passive: true });
    }
    this.filter.addEventListener("input", () => {
      this.sift();
      refresh();
    });
  }

  /** @param {Timeline} timeline */
  open(timeline) {
    this.values = timeline.trace.values;
    this.sift();
  }

  sift() {
    const { values } = this;
    const wanted = this.filter.value.trim().toLowerCase();
    const shown = [...values.keys()].filter((index) => values[index].name.toLowerCase().includes(wanted));
    this.items = ["Clocks", report.isNet ? "Places" : "Variables"].flatMap((heading) => {
      const group = shown.filter((index) => (values[index].kind !== "variable") === (heading === "Clocks"));
      return group.length > 0 ? [heading, ...group] : [];
    });
  }

  /**
   * @param {Timeline} timeline
   * @param {number} position
   */
  show(timeline, position) {
    const written = new Set(timeline.step(position)?.changes.map(([index]) => index));
    this.rows.fill(this.items.length, (row) => {
      const index = this.items[row];
      if (typeof index === "string") return element("div", "heading", index);
      const [before, now] = [Math.max(0, position - 1), position].map((at) => timeline.value(index, at));
      const name = element("span", "words", this.values[index].name);
      name.title = name.textContent;
      const kind = written.has(index) ? "changed" : before === now ? "" : "grown";
      return element("div", kind, name, element("span", "before", before === now ? "" : `${before} →`), element("span", "now", now));
    });
    const first = this.items.findIndex((item) => typeof item === "number" && written.has(item));
    if (this.follows && first >= 0) this.rows.select(first);
  }
}
