// The message sequence chart: a lane for each process that moves, and a row for each step.

/** A generous width for a letter of the chart. */
const CHART_LETTER = 7;

class Chart {
  /** @param {(position: number) => void} go */
  constructor(go) {
    this.scroller = byId("chart", HTMLElement);
    this.names = this.scroller.appendChild(element("div", "names"));
    this.rows = new Rows(this.scroller, 34, go);
    /** @type {Map<number, number>} the lane of each process that has one */
    this.lanes = new Map();
    this.axisWidth = 0;
    this.laneWidth = 0;
  }

  /** @param {Timeline} timeline */
  open(timeline) {
    const all = [...report.processes.keys()];
    const moving = all.filter((process) => timeline.locations[process].positions.length > 1);
    const shown = moving.length > 0 ? moving : all;
    const resting = all.length - shown.length;
    byId("resting", HTMLElement).textContent = resting === 0 ? "" : `${resting} idle left out`;
    this.lanes = new Map(shown.map((process, lane) => [process, lane]));

    const names = shown.map((process) => report.processes[process].name);
    const visited = shown.flatMap((process) => timeline.locations[process].entries.map((at) => locationName(process, at)));
    const longest = (/** @type {string[]} */ texts) => CHART_LETTER * texts.reduce((most, text) => Math.max(most, text.length), 4);
    this.axisWidth = 1.1 * longest(timeline.times) + 14;
    const needed = Math.min(160, Math.max(longest(names) + 10, longest(visited) + 28));
    // The page gives the chart a wider or narrower column by what it needs.
    byId("viewer", HTMLElement).style.setProperty("--chart", `${this.axisWidth + needed * shown.length + 16}px`);
    const share = Math.floor((this.scroller.clientWidth - this.axisWidth - 12) / shown.length);
    this.laneWidth = Math.max(needed, Math.min(share, 220));
    this.scroller.style.cssText = `--axis:${this.axisWidth}px;--lane:${this.laneWidth}px;--lanes:${shown.length}`;
    this.names.replaceChildren(element("div", "axis", "time"));
    for (const name of names) this.names.appendChild(element("div", "words", name)).title = name;
    this.rows.fill(timeline.end + 1, (position) => this.row(timeline, position));
  }

  /** @param {number} process */
  lane(process) {
    return this.lanes.get(process) ?? 0;
  }

  /**
   * @param {string} classes
   * @param {number} lane
   * @param {(Node | string)[]} children
   */
  mark(classes, lane, ...children) {
    const mark = element("div", classes, ...children);
    mark.style.setProperty("--at", `${lane}`);
    mark.title = mark.textContent;
    return mark;
  }

  /**
   * The location that a process comes to.
   * @param {number} process
   * @param {number} location
   * @param {string} classes
   */
  stop(process, location, classes) {
    return this.mark(`stop ${classes}`, this.lane(process), element("span", "words", locationName(process, location)));
  }

  /**
   * @param {Timeline} timeline
   * @param {number} position
   */
  row(timeline, position) {
    const step = timeline.step(position);
    const isTick = !step || step.delay !== undefined;
    const axis = element("div", "axis", isTick ? timeline.times[position] : "");
    const row = element("div", `${timeline.loopClasses(position)} ${isTick ? "tick" : ""}`, axis);
    if (!step) {
      for (const process of this.lanes.keys()) row.append(this.stop(process, timeline.location(process, 0), ""));
    } else if (step.delay) {
      row.classList.add("waiting");
      row.append(element("div", "wait", `wait ${step.delay.amount}`));
    } else {
      row.append(...this.exchange(step.moves));
    }
    return row;
  }

  /**
   * The marks of one step. Where nobody sends, the line that joins the moves has no heads.
   * @param {Move[]} moves
   */
  exchange(moves) {
    const sender = moves.find((move) => move.label?.endsWith("!"));
    const origin = this.lane((sender ?? moves[0]).process);
    const lanes = moves.map((move) => this.lane(move.process));
    const [left, right] = [Math.min(...lanes), Math.max(...lanes)];
    const line = this.mark("message", left);
    line.style.setProperty("--span", `${right - left}`);
    const labels = sender ? [sender.label?.slice(0, -1)] : [...new Set(moves.flatMap((move) => move.label ?? []))];
    const side = left === right ? "alone" : origin === right ? "leftwards" : "";
    const stops = moves.map(({ process, target }, index) => {
      const head = !sender || lanes[index] === origin ? "" : lanes[index] > origin ? "from-left" : "from-right";
      return this.stop(process, target, head);
    });
    return [line, this.mark(`channel words ${side}`, origin, labels.join(", ")), ...stops];
  }

  /**
   * @param {Timeline} timeline
   * @param {number} position
   */
  show(timeline, position) {
    this.rows.select(position);
    const first = timeline.step(position)?.moves[0];
    if (!first) return;
    const left = this.lane(first.process) * this.laneWidth;
    const room = this.scroller.clientWidth - this.axisWidth - this.laneWidth;
    const offset = left - this.scroller.scrollLeft;
    if (offset < 0 || offset > room) this.scroller.scrollLeft = left - room / 2;
  }
}
