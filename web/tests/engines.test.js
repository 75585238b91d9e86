// The page's cells against the native reference engine.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { WITHOUT_JSPI, WITHOUT_WEBGPU, asACard, closeBrowser, native, reference, withUser } from "./support.js";

after(closeBrowser);

/** Opens a soup by its link. The link's fields have the names of the command line's options. */
async function checkSoup(user, engine, fields, generations, expected = null) {
  const options = fields.split("&").map((field) => `--${field.replace("=", " ")}`);
  expected ??= reference(`${options.join(" ")} --gens ${generations}`);
  await user.open(`${fields}&gen=${generations}&paused`);
  await user.pausedAt(generations, expected.population);
  assert.equal(await user.hash(), expected.hash, fields);
  await user.setting(new RegExp(`${engine} engine`));
}

const SOUPS = [
  ["size=203x41&seed=1", 45],
  ["size=1x70&seed=2", 3],
  ["rule=B2-a3k/S12&size=129x33&topology=bounded&seed=3", 21],
  ["rule=B36/S23:K131*,37&seed=4", 19],
  ["rule=345/2/4&size=257x19&seed=5", 13],
  ["rule=R5,C0,M1,S34..58,B34..45,NM&size=141x50&seed=6", 7],
  ["rule=JvN29&size=70x31&seed=7", 5],
  ["size=160x40&seed=8&synchrony=0.7&noise=0.01", 9],
];

test("the GPU engine gives the reference's hashes", () =>
  withUser({}, async (user) => {
    await user.visit("?engine=gpu#pattern=block&paused");
    for (const [fields, generations] of SOUPS) await checkSoup(user, "gpu", fields, generations);
  }));

test("the kernels for graphics cards compile and give the same hashes", () =>
  withUser({ script: asACard("nvidia") }, async (user) => {
    await user.visit("#pattern=block&paused");
    await checkSoup(user, "gpu", "size=300x200&seed=1", 45);
    await checkSoup(user, "gpu", "rule=WireWorld&size=300x200&seed=1", 9);
    // The reference engine would take too long, so the native CPU engine judges these.
    for (const side of [2051, 8200]) {
      const expected = native(...`run --engine cpu --size ${side} --seed 2 --gens 9`.split(" "));
      await checkSoup(user, "gpu", `size=${side}&seed=2`, 9, expected);
    }
  }));

for (const [name, script, note] of [
  ["without WebGPU", WITHOUT_WEBGPU, /^No WebGPU here, so the cells run on the CPU\.$/],
  ["without JSPI", WITHOUT_JSPI, /needs an update for the GPU/],
]) {
  test(`${name}, the CPU steps and WebGL draws`, () =>
    withUser({ script }, async (user) => {
      await user.visit("#pattern=3o$o$o!&view=1.5,1.5,30&paused");
      await user.note(note);
      await user.pausedAt(0, 5);
      const [, , width, height] = await user.until(user.liveBox, ([, , width]) => width > 0);
      assert.ok(width === height && width > 50 && width < 60, `three cells take ${width}x${height} pixels`);
      for (const [fields, generations] of SOUPS) await checkSoup(user, "cpu", fields, generations);
      assert.match(await user.download(() => user.command("download a picture")), /\.png$/);
    }));
}

test("HashLife takes a gun far into the plane, and the page stays alive in an endless seek", () =>
  withUser({}, async (user) => {
    // Gosper's gun has 36 cells, and adds a glider every 30 generations.
    await user.visit("#pattern=gosper-gun&gen=3e12&paused");
    await user.pausedAt(3e12, 36 + 5e11);
    await user.setting(/infinite plane.*hashlife engine/);
    await user.open("rule=B34/S34&topology=infinite&size=64&seed=1&gen=1e30&paused");
    await user.title(/B34\/S34, running/);
    await user.keys("Escape");
    await user.title(/paused at generation/);
  }));

test("a kernel that fails its self-check is not used", () => {
  const script = () => {
    const create = window.GPUDevice?.prototype.createShaderModule;
    if (!create) return;
    GPUDevice.prototype.createShaderModule = function (module) {
      return create.call(this, { ...module, code: module.code.replace(/(let wire\d+ = .*)\^/, "$1|") });
    };
  };
  return withUser({ script: `${asACard("amd")}; (${script})()` }, async (user) => {
    await user.visit("#size=203x41&seed=1&gen=45&paused");
    await user.message(/running on the cpu engine: .*gives wrong cells under B3\/S23/);
    await user.pausedAt(45, reference("--size 203x41 --seed 1 --gens 45").population);
    await user.setting(/cpu engine/);
  });
});

test("two worlds may check their kernels at once", () =>
  withUser({ script: asACard("amd") }, async (user) => {
    await user.visit("#size=40&seed=1&density=0&paused");
    await user.pausedAt(0, 0);
    await user.drag([300, 300], [328, 300], "right");
    // A tab that is cancelled while it opens leaves its job running.
    await user.open("rule=B36/S125&size=300&seed=1");
    await user.title(/opening/);
    await user.keys("Escape");
    await checkSoup(user, "gpu", "rule=B368/S245&size=300&seed=1", 3);
  }));

const LOSSES = {
  WebGPU: () => {
    const request = window.GPUAdapter?.prototype.requestDevice;
    if (!request) return;
    GPUAdapter.prototype.requestDevice = async function (options) {
      const device = await request.call(this, options);
      window.loseDevice = () => device.destroy();
      return device;
    };
  },
  WebGL: () => {
    delete Navigator.prototype.gpu;
    window.loseDevice = () => {
      const context = document.querySelector("canvas").getContext("webgl2").getExtension("WEBGL_lose_context");
      context.loseContext();
      setTimeout(() => context.restoreContext(), 700);
    };
  },
};

for (const [name, script] of Object.entries(LOSSES)) {
  test(`a lost ${name} device is replaced, and the drawing stays`, () =>
    withUser({ script, tolerated: /lost|destroyed|does not belong to this context/i }, async (user) => {
      await user.visit("?engine=gpu#size=40&seed=1&density=0&view=0,0,40&paused");
      await user.pausedAt(0, 0);
      await user.drag([300, 300], [328, 300], "right");
      await user.pausedAt(0, 3);
      await user.page.evaluate(() => window.loseDevice());
      await user.page.mouse.move(200, 200);
      await user.note(/the device was lost.*; continuing with a new device/);
      await user.keys("Space");
      await user.pausedAt(1, 3);
      await user.until(user.liveBox, ([, , width, height]) => width > 0 && height > 2.5 * width);
    }));
}

test("too large a grid is refused, and the world stays", () =>
  withUser({}, async (user) => {
    await user.visit("#pattern=glider&paused");
    await user.pausedAt(0, 5);
    await user.open("size=1000000&seed=1");
    await user.message(/1000000x1000000 .*needs/);
    await user.pausedAt(0, 5);
  }));
