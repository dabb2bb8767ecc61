// What the page is about, as `data.rs` writes it, and the elements that show it.

/**
 * @typedef {object} Move
 * @property {number} process
 * @property {number} target a location
 * @property {number[]} arrows of the diagram of the process
 * @property {string | null} label
 * @property {[string, string][]} [selected]
 */

/**
 * @typedef {object} Step
 * @property {Move[]} moves
 * @property {[number, string][]} changes indices of values, with what they hold afterwards
 * @property {{amount: string, until: string, stopped: number[]}} [delay]
 * @property {string[]} [constraints]
 */

/**
 * @typedef {object} Sequel
 * @property {"reached" | "error" | "idle" | "timelock" | "dead" | "loop" | "openLoop"} kind
 * @property {number} [start] the index of the first step of a loop
 * @property {Move[]} [moves] those in which an error occurs
 */

/**
 * @typedef {object} Trace
 * @property {number[]} locations
 * @property {{name: string, initial: string, kind: "clock" | "interruptClock" | "variable"}[]} values
 * @property {Step[]} steps
 * @property {Sequel} sequel
 */

/**
 * @typedef {object} Results
 * @property {boolean} isNet
 * @property {string[][]} locations the names in each diagram
 * @property {{name: string, diagram: number}[]} processes
 * @property {Trace[]} traces
 */

/** @type {Results} */
const report = JSON.parse(byId("data", HTMLElement).textContent);

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} kind
 */
function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * A new element. Strings become text, never markup.
 * @param {string} tag
 * @param {string} classes
 * @param {(Node | string)[]} children
 */
function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  made.className = classes;
  made.append(...children);
  return made;
}

/**
 * @param {number} process
 * @param {number} location
 */
function locationName(process, location) {
  return report.locations[report.processes[process].diagram][location];
}
