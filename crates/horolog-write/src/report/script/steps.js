// The steps in words: the list of all, and the caption of the current one.

const SEQUELS = {
  reached: "The query is about this state.",
  error: "The error occurs here.",
  idle: "From here, time passes for ever.",
  timelock: "A time-lock: no step is possible, and time cannot go on for ever.",
  dead: "A dead end: no step is possible.",
  loop: "The loop repeats for ever.",
  openLoop: "The loop repeats for ever within its constraints, but not with fixed delays.",
};

/**
 * @param {Timeline} timeline
 * @param {Move[]} moves
 * @param {number} from the position at which they start
 */
function moveWords(timeline, moves, from) {
  return moves.flatMap(({ process, target, label, selected = [] }, index) => {
    const notes = [label ?? [], ...selected.map((choice) => choice.join(" = "))].flat().join(", ");
    if (report.isNet) return [notes];
    const [before, after] = [timeline.location(process, from), target].map((at) => locationName(process, at));
    const name = element("span", "process", report.processes[process].name);
    return [index > 0 ? ", " : "", name, ` ${before} → ${after}`, element("span", "label", notes && ` ${notes}`)];
  });
}

/**
 * What leads to a position.
 * @param {Timeline} timeline
 * @param {number} position
 */
function stepWords(timeline, position) {
  const step = timeline.step(position);
  if (!step || step.delay) {
    const text = step?.delay ? `wait ${step.delay.amount}, until time ${step.delay.until}` : "start";
    return element("span", "words", element("span", "aside", text));
  }
  const changes = step.changes.map(([index, value]) => `${timeline.trace.values[index].name} = ${value}`);
  const details = [changes, step.constraints ?? []].map((list) => (list.length > 0 ? ` · ${list.join(", ")}` : ""));
  const moves = moveWords(timeline, step.moves, position - 1);
  return element("span", "words", ...moves, element("span", "change", details[0]), element("span", "aside", details[1]));
}

/**
 * What comes after the last step.
 * @param {Timeline} timeline
 */
function sequelWords(timeline) {
  const { kind, moves = [] } = timeline.trace.sequel;
  const words = moves.length > 0 ? ["The error occurs in ", ...moveWords(timeline, moves, timeline.end)] : [SEQUELS[kind]];
  return element("span", `words sequel ${kind}`, ...words);
}

class StepList {
  /** @param {(position: number) => void} go */
  constructor(go) {
    this.rows = new Rows(byId("steps", HTMLElement), 24, go);
    this.caption = byId("caption", HTMLElement);
  }

  /** @param {Timeline} timeline */
  open(timeline) {
    this.rows.fill(timeline.end + 2, (position) => {
      const isSequel = position > timeline.end;
      const words = isSequel ? sequelWords(timeline) : stepWords(timeline, position);
      const number = timeline.step(position)?.moves.length ? `${timeline.counts[position]}` : "";
      const row = element("div", timeline.loopClasses(position), element("span", "number", number), words);
      row.title = words.textContent;
      return row;
    });
  }

  /**
   * @param {Timeline} timeline
   * @param {number} position
   */
  show(timeline, position) {
    this.rows.select(position);
    this.caption.replaceChildren(stepWords(timeline, position), position === timeline.end ? sequelWords(timeline) : "");
  }
}
