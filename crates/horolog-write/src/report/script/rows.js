// A list of any length, of which only the rows in sight exist.

class Rows {
  /**
   * @param {HTMLElement} scroller
   * @param {number} height of one row
   * @param {(index: number) => void} [onClick]
   */
  constructor(scroller, height, onClick) {
    this.scroller = scroller;
    this.height = height;
    this.count = 0;
    this.current = -1;
    /** @type {(index: number) => HTMLElement} */
    this.make = () => element("div", "");
    /** @type {Map<number, HTMLElement>} */
    this.shown = new Map();
    this.onClick = onClick;
    this.body = scroller.appendChild(element("div", "rows"));
    scroller.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(scroller);
  }

  /**
   * Replaces all rows.
   * @param {number} count
   * @param {(index: number) => HTMLElement} make
   */
  fill(count, make) {
    [this.count, this.make] = [count, make];
    this.body.style.height = `${count * this.height}px`;
    this.body.replaceChildren();
    this.shown.clear();
    this.draw();
  }

  /**
   * Marks a row, and brings it into sight with a neighbour on each side.
   * @param {number} index
   */
  select(index) {
    const { scroller, height } = this;
    const room = scroller.clientHeight - this.body.offsetTop;
    this.current = index;
    scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, (index + 2) * height - room), (index - 1) * height);
    this.draw();
  }

  draw() {
    const { scrollTop, clientHeight } = this.scroller;
    const first = Math.max(0, Math.floor(scrollTop / this.height) - 4);
    const end = Math.min(this.count, Math.ceil((scrollTop + clientHeight) / this.height) + 4);
    for (const [index, row] of this.shown) {
      if (index < first || index >= end) {
        row.remove();
        this.shown.delete(index);
      }
    }
    for (let index = first; index < end; index++) {
      const row = this.shown.get(index) ?? this.add(index);
      row.classList.toggle("current", index === this.current);
    }
  }

  /** @param {number} index */
  add(index) {
    const row = this.make(index);
    row.classList.add("row");
    Object.assign(row.style, { top: `${index * this.height}px`, height: `${this.height}px` });
    row.addEventListener("click", () => this.onClick?.(index));
    this.shown.set(index, this.body.appendChild(row));
    return row;
  }
}
