// A card for each process. A card gets its copy of the diagram when it first comes near the screen.

/** Below the last, labels cannot be read. */
const FITTED_ZOOMS = [1.2, 1.1, 1, 0.95, 0.9, 0.85, 0.8, 0.75, 0.7, 0.65, 0.6];

class Card {
  /** @param {number} process */
  constructor(process) {
    const { name, diagram } = report.processes[process];
    this.process = process;
    this.original = byId(`diagram-${diagram}`, HTMLTemplateElement).content;
    this.where = element("span", "");
    this.picture = element("div", "");
    this.root = element("div", "card", element("h3", "", name, this.where), this.picture);
    this.root.style.minWidth = `${Math.max(15, name.length + 4)}ch`;
    this.marks = { location: -1, arrows: /** @type {number[]} */ ([]), faulty: /** @type {number[]} */ ([]) };
    const size = this.original.querySelector("svg")?.viewBox.baseVal;
    if (size) {
      this.picture.className = "picture";
      this.picture.style.cssText = `--width:${size.width}px;--height:${size.height}px`;
    }
  }

  draw() {
    if (this.picture.hasChildNodes()) return;
    this.picture.append(this.original.cloneNode(true));
    // A line is too thin to point at.
    for (const line of this.picture.querySelectorAll(".line")) {
      const grip = /** @type {Element} */ (line.cloneNode());
      grip.setAttribute("class", "grip");
      line.before(grip);
    }
    this.paint();
  }

  /** @param {Card["marks"]} marks */
  mark(marks) {
    if (JSON.stringify(marks) === JSON.stringify(this.marks)) return;
    this.marks = marks;
    this.where.textContent = locationName(this.process, marks.location);
    this.root.classList.toggle("moving", marks.arrows.length + marks.faulty.length > 0);
    this.paint();
  }

  paint() {
    for (const part of this.picture.querySelectorAll(".active, .faulty")) part.classList.remove("active", "faulty");
    this.node()?.classList.add("active");
    for (const [kind, arrows] of Object.entries({ active: this.marks.arrows, faulty: this.marks.faulty })) {
      for (const index of arrows) {
        const arrow = this.picture.querySelector(`[data-arrow="${index}"]`);
        arrow?.classList.add(kind);
        arrow?.parentNode?.append(arrow);
      }
    }
  }

  node() {
    return this.picture.querySelector(`[data-node="${this.marks.location}"]`);
  }
}

class Gallery {
  /** @param {(process: number, part: Part) => void} seek */
  constructor(seek) {
    this.scroller = byId("automata", HTMLElement);
    this.zoom = byId("zoom", HTMLInputElement);
    this.cards = report.isNet ? [] : report.processes.map((_, process) => new Card(process));
    const owners = new Map(this.cards.map((card) => [/** @type {Element} */ (card.root), card]));
    const sight = new IntersectionObserver(
      (entries) => entries.forEach((entry) => entry.isIntersecting && owners.get(entry.target)?.draw()),
      { root: this.scroller, rootMargin: "300px" },
    );
    for (const { root, process } of this.cards) {
      sight.observe(this.scroller.appendChild(root));
      root.addEventListener("click", ({ target }) => {
        const part = target instanceof Element ? target.closest(".node, .arrow") : null;
        if (!(part instanceof SVGElement)) return;
        const { node, arrow } = part.dataset;
        seek(process, node ? { location: Number(node) } : { arrow: Number(arrow) });
      });
    }
    this.isZoomedByHand = false;
    this.zoom.addEventListener("input", () => {
      this.isZoomedByHand = true;
      this.scale(this.zoom.valueAsNumber);
    });
  }

  /** @param {number} zoom */
  scale(zoom) {
    this.zoom.valueAsNumber = zoom;
    this.scroller.style.setProperty("--zoom", `${zoom}`);
  }

  /** Zooms out until all cards are in sight. If they never are, takes the zoom that leaves least room unused. */
  fit() {
    const { scroller } = this;
    if (this.isZoomedByHand) return;
    let best = { zoom: 1, use: 0 };
    for (const zoom of FITTED_ZOOMS.slice(this.cards.length > 30 ? -3 : 0)) {
      this.scale(zoom);
      if (scroller.scrollHeight <= scroller.clientHeight && scroller.scrollWidth <= scroller.clientWidth) return;
      const use = zoom / (scroller.scrollHeight * scroller.scrollWidth);
      if (use > best.use) best = { zoom, use };
    }
    this.scale(best.zoom);
  }

  /**
   * @param {Timeline} timeline
   * @param {number} position
   */
  show(timeline, position) {
    const taken = timeline.step(position)?.moves ?? [];
    const failed = (position === timeline.end && timeline.trace.sequel.moves) || [];
    const [arrows, faulty] = [taken, failed].map((moves) => new Map(moves.map((move) => [move.process, move.arrows])));
    this.cards.forEach((card, process) => {
      const location = timeline.location(process, position);
      card.mark({ location, arrows: arrows.get(process) ?? [], faulty: faulty.get(process) ?? [] });
    });
    // The first process is revealed last, and so stays in sight if its partner does not fit beside it.
    for (const move of (failed.length > 0 ? failed : taken).slice(0, 2).reverse()) {
      const card = this.cards.at(move.process);
      if (!card) return;
      card.draw();
      this.reveal(card.root, 8);
      this.reveal(card.node() ?? card.root, 40);
    }
  }

  /**
   * Scrolls the gallery, and not the page, as little as shows a part with a margin around it.
   * @param {Element} part
   * @param {number} margin
   */
  reveal(part, margin) {
    const [inner, outer] = [part, this.scroller].map((one) => one.getBoundingClientRect());
    // The median of the two overhangs and 0 also leaves alone what is too large to fit.
    const shift = (/** @type {number} */ before, /** @type {number} */ after) =>
      [before - margin, after + margin, 0].sort((a, b) => a - b)[1];
    this.scroller.scrollBy(
      shift(inner.left - outer.left, inner.right - outer.right),
      shift(inner.top - outer.top, inner.bottom - outer.bottom),
    );
  }
}
