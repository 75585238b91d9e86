// Serves web/dist on loopback, and drives it in Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

import { chromium } from "playwright-core";
import { PNG } from "pngjs";

const root = fileURLToPath(new URL("../..", import.meta.url));
const dist = join(root, "web/dist");
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

const FLAGS = [
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
  "--enable-unsafe-webgpu",
  "--ignore-gpu-blocklist",
  "--enable-gpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
];

/** A slow machine may take this long to compile a kernel for SwiftShader. */
const PATIENCE = 120_000;

const ALIVE = 0x7ef0ba;

export const PHONE = { viewport: { width: 390, height: 844 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true };

// Scripts that make the browser another kind.
export const WITHOUT_WEBGPU = "delete Navigator.prototype.gpu";
export const WITHOUT_JSPI = "delete WebAssembly.Suspending; delete WebAssembly.promising";
export const asACard = (vendor) => `window.GPUAdapterInfo && Object.defineProperties(GPUAdapterInfo.prototype,
  { isFallbackAdapter: { value: false }, vendor: { value: "${vendor}" } })`;

export const folder = mkdtempSync(join(tmpdir(), "toruslife-web-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

/** Runs the native program, and returns its JSON. */
export function native(...words) {
  const program = process.env.TORUSLIFE ?? join(root, "target/debug/toruslife");
  const env = { ...process.env, TORUSLIFE_CONFIG: folder, TORUSLIFE_CACHE: folder };
  const options = { cwd: folder, env, encoding: "utf8", stdio: "pipe" };
  return JSON.parse(execFileSync(program, [...words, "--json"], options));
}

/** The native reference engine's result. */
export const reference = (words) => native("run", "--engine", "reference", ...words.split(" "));

/** A static host under a subfolder, as on GitHub Pages. `others` are more pages, by name. */
export async function serve({ isPacked = false, others = {} } = {}) {
  const own = readdirSync(dist).map((name) => [name, readFileSync(join(dist, name))]);
  const pack = ([name, bytes]) => [`/life/${name}`, isPacked ? gzipSync(bytes) : bytes];
  const files = new Map([...own, ...Object.entries(others)].map(pack));
  const site = { sentBytes: 0 };
  const server = createServer((request, response) => {
    const path = new URL(request.url, "http://x").pathname.replace(/\/$/, "/index.html");
    const body = files.get(path);
    if (!body) return response.writeHead(404).end();
    site.sentBytes += body.length;
    const packing = isPacked && { "Content-Encoding": "gzip" };
    response.writeHead(200, { "Content-Type": TYPES[extname(path)], ...packing }).end(body);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return Object.assign(site, { url: `http://127.0.0.1:${server.address().port}/life/` });
}

export function launch() {
  const found = () => execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? found(), headless: false, args: FLAGS });
}

/** One person with one browser profile. It notes every error and every foreign request. */
export class User {
  errors = [];

  static async create(browser, site, { script, tolerated, ...options } = {}) {
    const user = Object.assign(new User(), { site });
    user.context = await browser.newContext({ viewport: { width: 1000, height: 640 }, ...options });
    user.context.setDefaultTimeout(PATIENCE);
    if (script) await user.context.addInitScript(script);
    user.context.on("weberror", (error) => user.errors.push(error.error().stack));
    user.context.on("console", (line) => {
      // WebGPU reports a refused shader or call as a warning.
      if (["error", "warning"].includes(line.type()) && !tolerated?.test(line.text()))
        user.errors.push(line.text());
    });
    user.context.on("request", (request) => {
      if (!request.url().startsWith(site.url)) user.errors.push(`a request for ${request.url()}`);
    });
    user.page = await user.context.newPage();
    return user;
  }

  async visit(address) {
    await this.page.goto("about:blank");
    await this.page.goto(this.site.url + address);
  }

  /** As if the link were typed into the address bar. */
  async open(fragment) {
    await this.page.evaluate((fragment) => (location.hash = fragment), fragment);
  }

  async until(read, wanted) {
    const deadline = Date.now() + PATIENCE;
    for (;;) {
      const found = await read();
      if (wanted instanceof RegExp ? wanted.test(found) : wanted(found)) return found;
      const cover = await this.page.evaluate(() => document.querySelector("#cover")?.textContent ?? "");
      assert.doesNotMatch(cover, /has stopped|cannot start/);
      assert.deepEqual(this.errors, []);
      assert.ok(Date.now() < deadline, `waited for ${wanted}, and found ${found}`);
      await this.page.waitForTimeout(40);
    }
  }

  title = (wanted) => this.until(() => this.page.title(), wanted);
  message = (wanted) => this.until(() => this.page.textContent("#message"), wanted);
  note = (wanted) => this.until(() => this.page.textContent("#note span"), wanted);
  setting = (wanted) => this.until(() => this.page.getAttribute("canvas", "aria-label"), wanted);

  pausedAt(generation, population = null) {
    const count = population?.toLocaleString("en") ?? "[\\d,]+";
    return this.title(new RegExp(`paused at generation ${generation.toLocaleString("en")}, population ${count}$`));
  }

  async keys(...names) {
    for (const name of names) await this.page.keyboard.press(name);
  }

  /** Through the command palette. */
  async command(name) {
    await this.keys("Control+p");
    await this.page.keyboard.type(name);
    await this.keys("Enter");
  }

  async hash() {
    await this.keys("Escape");
    await this.message(/^(?!hash)/);
    await this.command("show the hash");
    return (await this.message(/^hash /)).split(" ")[1];
  }

  async drag(from, to, button = "left") {
    await this.page.mouse.move(...from);
    await this.page.mouse.down({ button });
    await this.page.mouse.move(...to, { steps: 4 });
    await this.page.mouse.up({ button });
  }

  /** Each finger goes from its first point to its second. */
  async touch(...fingers) {
    const session = await this.context.newCDPSession(this.page);
    const at = (share) =>
      fingers.map(([from, to], id) => ({
        id,
        x: from[0] + share * (to[0] - from[0]),
        y: from[1] + share * (to[1] - from[1]),
      }));
    await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: at(0) });
    for (const share of [0.25, 0.5, 0.75, 1]) {
      await session.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: at(share) });
    }
    await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  }

  /** Saves the download that `act` starts, and returns its name in `folder`. */
  async download(act) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), act()]);
    await download.saveAs(join(folder, download.suggestedFilename()));
    return download.suggestedFilename();
  }

  /** The box of the live cells left of the panel, in pixels: left, top, width and height. */
  liveBox = async () => {
    const { width, height } = this.page.viewportSize();
    const clip = { x: 0, y: 0, width: width > 800 ? width - 320 : width, height: height - 50 };
    return liveBox(await this.page.screenshot({ clip }));
  };

  sees = (box) => this.until(this.liveBox, new RegExp(`^${box}$`));
}

/** Without its own icon, a page would ask for one outside the site. */
const BLANK = '<!doctype html><link rel="icon" href="icon.svg">';

const OTHER_PAGES = {
  "blank.html": BLANK,
  "blog.html": `${BLANK}<body style="margin: 0; height: 3000px">
    <iframe src="./?embed#pattern=3o!&amp;view=1.5,0.5,30&amp;paused" width="500" height="342" style="border: none">
    </iframe>`,
};

let shared;

export const closeBrowser = () => shared?.browser.close();

/** For a test. All of one file share a browser. */
export async function withUser(options, act) {
  if (!shared) shared = { browser: await launch(), site: await serve({ others: OTHER_PAGES }) };
  const user = await User.create(shared.browser, shared.site, options);
  try {
    await act(user);
  } finally {
    await user.context.close();
  }
  assert.deepEqual(user.errors, []);
}

export function liveBox(bytes) {
  const { width, data } = PNG.sync.read(bytes);
  let [left, top, right, bottom] = [Infinity, Infinity, 0, 0];
  for (let index = 0; index < data.length / 4; index++) {
    if (data.readUIntBE(4 * index, 3) !== ALIVE) continue;
    const [x, y] = [index % width, Math.floor(index / width)];
    [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x + 1), Math.max(bottom, y + 1)];
  }
  return [left, top, right - left, bottom - top];
}
