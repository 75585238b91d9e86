// Measures the built page against its targets, and prints the figures of docs/performance.md. It
// needs a display, bgolly, and the release binary in TORUSLIFE.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { User, WITHOUT_WEBGPU, launch, native, serve } from "../tests/support.js";

const ROUNDS = 5;
const SIDE = 2048;
const GENERATIONS = 1000;

/** The baseline's speed does not depend on the cells, and 1000 generations would take minutes. */
const BASELINE_GENERATIONS = 20;

/** After these, bgolly 3.3 slows down fivefold on this torus, which would flatter the page. */
const GOLLY_GENERATIONS = 300;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const rate = (generations, seconds) => (SIDE * SIDE * generations) / seconds / 1e9;

function report(name, value, target, isMet) {
  console.log(`| ${name} | ${value.toPrecision(3)} | ${target} | ${isMet ? "met" : "MISSED"} |`);
}

/** In a new browser, from the request to a screenshot that shows cells. */
async function firstFrame(site, script) {
  const browser = await launch();
  const user = await User.create(browser, site, { script });
  const started = performance.now();
  await user.page.goto(site.url);
  await user.title(/running/);
  await user.until(user.liveBox, ([, , width]) => width > 0);
  const seconds = (performance.now() - started) / 1000;
  await browser.close();
  return seconds;
}

// The module needs the page's elements, and a running world would take time from it.
const index = readFileSync(new URL("../dist/index.html", import.meta.url), "utf8");
const idle = index.replace(/<script.*|<link rel="preload".*/g, "");
const site = await serve({ isPacked: true, others: { "idle.html": idle } });
await firstFrame(site);
report("MB over the wire", site.sentBytes / 1e6, "at most 4", site.sentBytes <= 4e6);
for (const [name, script] of [["WebGPU"], ["WebGL", WITHOUT_WEBGPU]]) {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) times.push(await firstFrame(site, script));
  report(`Seconds to the first frame, with ${name}`, median(times), "at most 3", median(times) <= 3);
}

const browser = await launch();
const user = await User.create(browser, site);
await user.visit("idle.html");
const soup = (words) => native(...`${words} --size ${SIDE} --seed 1`.split(" "));

async function time(target, generations) {
  const run = async (options) => {
    const program = await import("./toruslife.js");
    await program.default();
    return JSON.parse(await program.benchmark(...options));
  };
  const { seconds, hash } = await user.page.evaluate(run, [target, SIDE, generations]);
  assert.equal(hash, soup(`run --engine cpu --gens ${generations}`).hash, target);
  return rate(generations, seconds);
}

const rounds = [];
for (let round = 0; round < ROUNDS; round++) {
  const [golly] = soup(`bench --only bgolly --gens ${GOLLY_GENERATIONS}`).results;
  assert.ok(golly.agrees);
  rounds.push({
    gpu: await time("gpu", GENERATIONS),
    baseline: await time("baseline", BASELINE_GENERATIONS),
    cpu: await time("cpu", GENERATIONS),
    bgolly: rate(golly.generations, golly.seconds),
  });
}
for (const [ours, other, least] of [
  ["gpu", "baseline", 50],
  ["cpu", "bgolly", 10],
]) {
  const [first, second] = [ours, other].map((name) => median(rounds.map((it) => it[name])).toPrecision(3));
  const ratio = median(rounds.map((round) => round[ours] / round[other]));
  report(`${ours} at ${first} G over ${other} at ${second} G`, ratio, `at least ${least}`, ratio >= least);
}
const describe = async () => (await navigator.gpu.requestAdapter()).info.architecture;
console.log(`Chromium ${browser.version()}, adapter ${await user.page.evaluate(describe)}`);
assert.deepEqual(user.errors, []);
await browser.close();
