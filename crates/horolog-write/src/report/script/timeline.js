// The state at any position of a trace, without a replay. Position n lies after n steps.

/**
 * What something holds from each of some positions on.
 * @template T
 */
class Log {
  /** @param {T} initial */
  constructor(initial) {
    this.positions = [0];
    this.entries = [initial];
  }

  /**
   * @param {number} position not before the last one
   * @param {T} entry
   */
  add(position, entry) {
    this.positions.push(position);
    this.entries.push(entry);
  }

  /** @param {number} position */
  at(position) {
    let [low, high] = [0, this.positions.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.positions[middle] <= position) low = middle;
      else high = middle;
    }
    return { since: this.positions[low], entry: this.entries[low] };
  }
}

/** @typedef {{location: number} | {arrow: number}} Part of the diagram of a process */

class Timeline {
  /** @param {Trace} trace */
  constructor(trace) {
    this.trace = trace;
    this.end = trace.steps.length;
    /** The position at which the loop starts. */
    this.loop = trace.sequel.start;
    /** By position, the time and the number of steps with moves. */
    this.times = ["0"];
    this.counts = [0];
    this.locations = trace.locations.map((location) => new Log(location));
    this.values = trace.values.map((value) => new Log(value.initial));
    trace.steps.forEach(({ moves, changes, delay }, before) => {
      this.times.push(delay?.until ?? this.times[before]);
      this.counts.push(this.counts[before] + (delay ? 0 : 1));
      for (const move of moves) this.locations[move.process].add(before + 1, move.target);
      for (const [index, value] of changes) this.values[index].add(before + 1, value);
      for (const clock of delay?.stopped ?? []) this.values[clock].add(before + 1, this.value(clock, before));
    });
  }

  /**
   * The step that leads to a position.
   * @param {number} position
   * @returns {Step | undefined}
   */
  step(position) {
    return this.trace.steps[position - 1];
  }

  /**
   * @param {number} process
   * @param {number} position
   */
  location(process, position) {
    return this.locations[process].at(position).entry;
  }

  /**
   * @param {number} index
   * @param {number} position
   */
  value(index, position) {
    const { since, entry } = this.values[index].at(position);
    const runs = this.trace.values[index].kind === "clock";
    return runs ? advanced(entry, this.times[since], this.times[position]) : entry;
  }

  /**
   * The classes that mark the row of a position as a part of the loop.
   * @param {number} position
   */
  loopClasses(position) {
    if (this.loop === undefined || position <= this.loop) return "";
    return position === this.loop + 1 ? "looping loop-start" : "looping";
  }

  /**
   * The next position, going round, at which a process has come to a location or along an arrow.
   * @param {number} position
   * @param {number} process
   * @param {Part} part
   */
  nextUse(position, process, part) {
    const fits = this.locations[process].positions.filter((at) =>
      "location" in part
        ? this.location(process, at) === part.location
        : this.step(at)?.moves.some((move) => move.process === process && move.arrows.includes(part.arrow)),
    );
    return fits.find((at) => at > position) ?? fits.at(0);
  }
}
