// The page of `horolog check --report`, as a user works it in Chromium. `run` starts this file.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, afterEach, test } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const folder = mkdtempSync(join(tmpdir(), "horolog-"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  chromiumSandbox: process.getuid?.() !== 0,
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
});
/** @type {string[]} errors, and requests for anything but the page */
const complaints = [];
afterEach(() => assert.deepEqual(complaints.splice(0), []));
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * @param {string} name
 * @param {string} text
 */
function saved(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/**
 * Checks a model, and gives the page with the results of `--json`.
 * @param {string} model
 * @param {string[]} queries
 */
async function open(model, ...queries) {
  const file = join(folder, "report.html");
  const options = ["check", resolve(model), "--json", "--report", file, ...queries.flatMap((query) => ["-q", query])];
  const { stdout } = spawnSync(process.env.HOROLOG ?? "horolog", options, { encoding: "utf8", maxBuffer: 1e8 });
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, colorScheme: "light" });
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => complaints.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || complaints.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  return { page, results: JSON.parse(stdout).results };
}

/**
 * @param {Page} page
 * @param {string} selector
 */
async function texts(page, selector) {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  return page.locator(selector).allTextContents();
}

/**
 * Asserts that the page shows a state of `--json`.
 * @param {Page} page
 * @param {Record<"locations" | "clocks" | "variables", Record<string, string>>} state
 */
async function showsState(page, { locations, clocks, variables }) {
  const [names, values] = [await texts(page, "#values .words"), await texts(page, "#values .now")];
  assert.deepEqual(Object.fromEntries(names.map((name, row) => [name, values[row]])), { ...clocks, ...variables });
  assert.deepEqual(await texts(page, ".card h3 span"), Object.values(locations));
}

test("keys and clicks step through a counterexample", async () => {
  const { page, results } = await open("examples/fischer.tck", "E<> P2.cs", "A[] not (P1.cs && P2.cs)");
  const { run } = results[1];
  await showsState(page, run.last);
  assert.deepEqual(await texts(page, ".node.active .name"), ["cs", "cs"]);

  await page.keyboard.press("Home");
  await showsState(page, run.initial);
  assert.deepEqual(await texts(page, ".arrow.active"), []);
  await page.keyboard.press("ArrowRight");
  assert.deepEqual(await texts(page, ".arrow.active .guard"), ["id == 0"]);
  assert.deepEqual(await texts(page, "#values .changed .words"), Object.keys(run.steps[0].changes));
  assert.deepEqual(await texts(page, "#chart .current .stop"), ["request"]);

  await page.locator(".card").first().locator(".node", { hasText: /^cs/ }).click();
  assert.match((await texts(page, "#caption"))[0], /^P1 wait → cs/);
  await page.locator("#steps .row", { hasText: "until time 2" }).click();
  assert.match((await texts(page, "#position"))[0], /time 2$/);
  await page.locator("#chart-panel .widen").click();
  assert.ok(await page.locator("#automata").isHidden());
  await page.locator("#chart .row").first().click();
  await showsState(page, run.initial);
  await page.getByRole("button", { name: /^witness/ }).click();
  await showsState(page, results[0].run.last);
});

test("a click near an edge takes it, and one on the initial location goes to the start", async () => {
  const { page } = await open("examples/crossing.xml");
  const train = page.locator(".card").first();
  const line = await train.locator('[data-arrow="0"] .line').boundingBox();
  assert.ok(line);
  await page.mouse.click(line.x + line.width / 8, line.y + line.height / 2 + 4);
  assert.match((await texts(page, "#caption"))[0], /^Train away → near/);
  await train.locator(".node .ring").click({ force: true });
  assert.deepEqual(await texts(page, "#caption"), ["start"]);
});

test("a picture that is partly scrolled away keeps its name", async () => {
  const { page } = await open(".ci/browser/ring.xta", "E<> rounds == 1");
  await page.locator("#automata").evaluate((gallery) => gallery.scrollTo(0, 100));
  const [gallery, name] = [await page.locator("#automata").boundingBox(), await page.locator(".card h3").first().boundingBox()];
  assert.equal(name?.y, gallery?.y);
});

test("a narrow window has all of a query's row, and nothing beyond its width", async () => {
  const { page } = await open("examples/crossing.xml");
  for (const width of [800, 360]) {
    await page.setViewportSize({ width, height: 700 });
    assert.equal(await page.locator("td:visible").count(), 5);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
  }
});

test("fractions and stopwatches are followed exactly", async () => {
  const model = `clock x, y, z; process P() { state a, b { y' == 0 }, c, d; init a; trans
    a -> b { guard x > 0 && z < 1; assign x = 0; }, b -> c { guard x > 0 && z < 1; assign x = 0; },
    c -> d { guard x > 0 && z < 1; }; } system P;`;
  const { page, results } = await open(saved("watch.xta", model), "E<> P.d");
  const { y, z } = results[0].run.last.clocks;
  assert.ok(y !== z && z.includes("/"));
  await showsState(page, results[0].run.last);
});

test("the loop of a lasso is marked, and a message is an arrow", async () => {
  const model = `chan ping; clock x;
    process A() { state start, on { x <= 2 }; init start;
      trans start -> on { assign x = 0; }, on -> on { guard x == 2; sync ping!; assign x = 0; }; }
    process B() { state on; init on; trans on -> on { sync ping?; }; } system A, B;`;
  const { page, results } = await open(saved("ping.xta", model), "buchi A.on");
  const { steps, ending } = results[0].run;
  assert.equal((await texts(page, "#chart .looping")).length, steps.length - ending.start);
  assert.deepEqual(await texts(page, "#chart .looping:has(.from-left) .channel"), ["ping"]);
  await page.keyboard.press("l");
  await page.keyboard.press("ArrowRight");
  assert.equal((await texts(page, "#steps .loop-start.current")).length, 1);
});

test("the edge with a run-time error is marked", async () => {
  const model = "int[0, 1] n; process P() { state a; init a; trans a -> a { assign n++; }; } system P;";
  const { page } = await open(saved("error.xta", model), "A[] true");
  assert.deepEqual(await texts(page, ".arrow.faulty text"), ["n++"]);
});

test("nets, polynomial automata and checks without a run have their pages", async () => {
  const net = await open("examples/buffer.pnml", "E<> full == 2");
  assert.ok(await net.page.locator("#automata").isHidden());
  await showsState(net.page, { ...net.results[0].run.last, locations: {} });
  assert.deepEqual(await texts((await open("examples/pump.pita", "E<> flushed")).page, ".active .name"), ["flushed"]);
  const still = await open("examples/fischer.tck", "A[] true");
  assert.equal((await texts(still.page, ".card svg")).length, 2);
  assert.ok(await still.page.locator("#controls").isHidden());
});

test("the model's text stays text", async () => {
  const hostile = `</script><!--<img src=x onerror="console.log(1)">&amp;`;
  const text = hostile.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");
  const model = `<nta><template><name>P</name><location id="${text}" x="90" y="0"/>
    <location id="a" x="0" y="0"><name>a</name><label kind="comments" x="0" y="20">${text}</label></location>
    <init ref="a"/><transition><source ref="a"/><target ref="${text}"/></transition>
    </template><system>system P;</system></nta>`;
  const { page } = await open(saved("<b>.xml", model), "A[] P.a", hostile);
  for (const selector of [".card h3 span", ".comments", "#chart .current .stop", "tr:last-child code"]) {
    assert.deepEqual(await texts(page, selector), [hostile]);
  }
  assert.deepEqual(await texts(page, "img, b"), []);
});

test("the page follows the system's theme, and its own switch", async () => {
  const { page } = await open("examples/fischer.tck", "E<> P1.cs");
  const isDark = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)) < 128);
  assert.equal(await isDark(), false);
  await page.emulateMedia({ colorScheme: "dark" });
  assert.equal(await isDark(), true);
  await page.locator("#theme").click();
  assert.equal(await isDark(), false);
});

test("50 processes and 10,000 steps make a small document", async (context) => {
  const { page, results } = await open(".ci/browser/ring.xta", "E<> rounds == 5000");
  assert.deepEqual(await texts(page, "#position"), ["step 10000 of 10000 · time 10000"]);
  // The times are those of the page's thread on the processor. They are for people, and no part of the test.
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const spent = async () => {
    await texts(page, "#position");
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * (metrics.find(({ name }) => name === "TaskDuration")?.value ?? NaN);
  };
  const mean = async (/** @type {string[]} */ keys) => {
    const before = await spent();
    for (let round = 0; round < 20; round++) await page.keyboard.press(keys[round % keys.length]).then(spent);
    return (((await spent()) - before) / 20).toFixed();
  };
  await page.reload();
  const times = `load ${(await spent()).toFixed()} ms, step ${await mean(["ArrowLeft"])} ms, jump ${await mean(["Home", "End"])} ms`;
  const elements = await page.locator("body *").count();
  context.diagnostic(`${times}, ${elements} elements`);
  assert.ok(elements < 4000);
  await page.locator("#filter").fill("(17)");
  assert.deepEqual(await texts(page, "#values .now"), [results[0].run.last.clocks["Station(17).x"]]);
});
