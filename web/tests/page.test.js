// What a user does with the page. At 1000x640, the world has the 680x562 pixels from 0,28.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

import { PHONE, closeBrowser, folder, liveBox, native, reference, withUser } from "./support.js";

after(closeBrowser);

/** At 2 pixels a cell, which has no grid lines, with the first cell at 340,309. */
const BLOCK = "#pattern=2o$2o!&view=0,0,281&paused";

/** At 20 pixels a cell. */
const EMPTY = "#size=64&seed=1&density=0&view=0,0,28.1&paused";

const CLIPBOARD = { permissions: ["clipboard-read", "clipboard-write"] };
const GLIDER = "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!";

test("it opens on a running torus of a million cells, which pauses and steps", () =>
  withUser({}, async (user) => {
    await user.visit("");
    await user.title(/running/);
    const [, seed] = /seed (\d+)/.exec(await user.setting(/1024x1024 torus/));
    await user.sees([0, 28, 680, 562]);
    await user.keys("Enter", "r");
    await user.pausedAt(0);
    // Without its fonts, every digit would look alike.
    const digits = async () => (await user.page.screenshot({ clip: { x: 0, y: 595, width: 130, height: 20 } })).toString("hex");
    const zero = await user.until(() => user.page.waitForTimeout(300).then(digits), /./);
    await user.keys("Space", "Space", "Space");
    await user.until(async () => (await digits()) !== zero, /true/);
    const expected = reference(`--size 1024 --seed ${seed} --gens 3`);
    await user.pausedAt(3, expected.population);
    assert.equal(await user.hash(), expected.hash);
  }));

test("the mouse and the keys zoom and pan by the pixel", () =>
  withUser({}, async (user) => {
    await user.visit(BLOCK);
    await user.sees([340, 309, 4, 4]);
    await user.drag([100, 100], [137, 79]);
    await user.sees([377, 288, 4, 4]);
    // Three notches double the zoom, around the pointer.
    await user.page.mouse.move(367, 278);
    await user.page.mouse.wheel(0, -300);
    await user.sees([387, 298, 8, 8]);
    // So do the keys, and each halves it.
    await user.page.mouse.move(347, 338);
    await user.keys("[", "[");
    await user.sees([357, 328, 2, 2]);
    await user.keys("e");
    await user.until(user.liveBox, ([, , width]) => width < 0);
  }));

test("a drawing is made, downloaded, and still there after a reload", () =>
  withUser({}, async (user) => {
    await user.visit(EMPTY);
    await user.pausedAt(0, 0);
    await user.keys("F2");
    await user.drag([350, 319], [430, 319]);
    await user.pausedAt(0, 5);
    writeFileSync(join(folder, "row.rle"), "#CXRLE Pos=0,0\nx = 5, y = 1, rule = B3/S23:T64,64\n5o!");
    const { hash } = reference("row.rle --gens 0");
    assert.equal(await user.hash(), hash);

    for (const isDownloaded of [false, true]) {
      if (isDownloaded) {
        const name = await user.download(() => user.keys("Control+s", "Enter"));
        assert.equal(reference(`${name} --gens 0`).hash, hash);
      }
      await user.page.reload();
      await user.pausedAt(0, 5);
      assert.equal(await user.hash(), hash);
    }

    // Another browser tab is not offered it while this one is open, and is afterwards.
    const first = user.page;
    user.page = await user.context.newPage();
    await user.visit("");
    await user.title(/running/);
    await user.command("recover unsaved");
    await user.message(/no drawings to recover/);
    await first.close();
    await user.visit("");
    await user.title(/running/);
    await user.keys("Enter");
    await user.pausedAt(0, 5);
    await user.page.reload();
    await user.pausedAt(0, 5);
  }));

test("RLE is pasted, selected, copied and identified", () =>
  withUser(CLIPBOARD, async (user) => {
    await user.visit(EMPTY);
    await user.pausedAt(0, 0);
    await user.page.evaluate((text) => navigator.clipboard.writeText(text), GLIDER);
    await user.page.mouse.move(350, 319);
    await user.keys("Control+v");
    await user.page.mouse.click(350, 319);
    await user.pausedAt(0, 5);
    await user.command("paste beehive");
    await user.page.mouse.click(150, 119);
    await user.pausedAt(0, 11);

    const clipboard = () => user.page.evaluate(() => navigator.clipboard.readText());
    await user.keys("F4");
    await user.drag([70, 50], [250, 210]);
    await user.keys("Control+c");
    await user.until(clipboard, /b2o\$.*o2bo\$.*b2o|bo\$.*obo\$.*obo\$/s);
    await user.keys("Shift+I");
    await user.until(() => user.command("copy the identified apgcode").then(clipboard), /^xs6_696$/);
  }));

test("the page goes on while the browser asks whether it may read the clipboard", () =>
  withUser({}, async (user) => {
    await user.visit(EMPTY);
    await user.pausedAt(0, 0);
    await user.page.evaluate(() => void (navigator.clipboard.readText = () => new Promise((it) => (window.allow = it))));
    await user.page.mouse.move(350, 319);
    await user.keys("v", "Space");
    await user.pausedAt(1, 0);
    await user.page.evaluate((text) => window.allow(text), GLIDER);
    await user.page.mouse.click(350, 319);
    await user.pausedAt(1, 5);
  }));

test("a key keeps its modifiers while it waits for a busy page", () =>
  withUser({}, async (user) => {
    await user.visit(BLOCK);
    await user.pausedAt(0, 4);
    // The program gets no turn between these.
    await user.page.evaluate(() => {
      const canvas = document.querySelector("canvas");
      canvas.dispatchEvent(new KeyboardEvent("keydown", { key: "p", code: "KeyP", ctrlKey: true }));
      canvas.dispatchEvent(new PointerEvent("pointerout", { pointerType: "mouse" }));
    });
    await user.page.keyboard.type("show the hash");
    await user.keys("Enter");
    await user.message(/^hash /);
  }));

test("files are chosen and dropped, a rule file is found, and a picture is downloaded", () =>
  withUser({}, async (user) => {
    await user.visit(BLOCK);
    await user.sees([340, 309, 4, 4]);
    const picture = await user.download(() => user.command("download a picture"));
    assert.deepEqual(liveBox(readFileSync(join(folder, picture))), [340, 281, 4, 4]);

    const rule = "@RULE Spread\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:rotate4\n0,1,0,0,0,1\n";
    const files = { "dot.rle.gz": gzipSync("x = 1, y = 1, rule = Spread\no!"), "Spread.rule": rule };
    Object.entries(files).forEach(([name, bytes]) => writeFileSync(join(folder, name), bytes));
    const [chooser] = await Promise.all([user.page.waitForEvent("filechooser"), user.keys("Control+o")]);
    await chooser.setFiles(Object.keys(files).map((name) => join(folder, name)));
    await user.title(/dot.rle.gz, Spread, paused/);
    await user.keys("Space", "Space");
    await user.pausedAt(2, reference("dot.rle.gz --gens 2").population);

    const drop = (name, text) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], name));
      document.querySelector("canvas").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    };
    const name = "<img src=x onerror=alert(1)>.rle";
    await user.page.evaluate(`(${drop})(${JSON.stringify(name)}, "x = 1, y = 1\\n%!")`);
    await user.message(/<img src=x onerror=alert\(1\)>\.rle.*line 2/s);
    assert.equal(await user.page.locator("img").count(), 0);
    await user.page.evaluate(`(${drop})("glider.rle", ${JSON.stringify(GLIDER)})`);
    await user.title(/glider.rle, B3\/S23, paused at generation 0, population 5/);
  }));

test("a link gives another person the same world and view", () =>
  withUser(CLIPBOARD, async (user) => {
    const soup = "#rule=B36/S23:K90*,70&seed=5&density=0.3&gen=20&view=-7,3,140.5&paused";
    for (const [start, form] of [
      [soup, /&seed=5&/],
      ["#pattern=gosper-gun&gen=45&view=20,-5,281&paused", /&cells=/],
    ]) {
      await user.visit(start);
      await user.title(/paused at generation [24]\d/);
      await user.drag([100, 100], [160, 132]);
      await user.keys("Alt+l");
      await user.message(/copied a link/);
      const link = await user.until(() => user.page.evaluate(() => navigator.clipboard.readText()), form);
      assert.equal(link, user.page.url());
      const [title, setting, hash] = [await user.title(/./), await user.setting(/./), await user.hash()];
      await user.keys("Escape");
      await user.message(/^$/);
      await user.page.mouse.move(900, 620);
      const clip = { x: 0, y: 28, width: 680, height: 562 };
      const look = async (user) => (await user.page.screenshot({ clip })).toString("base64");
      const seen = await user.until(() => user.page.waitForTimeout(300).then(() => look(user)), /./);

      await withUser({}, async (friend) => {
        await friend.visit(link.slice(link.indexOf("#")));
        await friend.title((found) => found === title);
        await friend.setting((found) => found === setting);
        await friend.until(async () => (await look(friend)) === seen, /true/);
        assert.equal(await friend.hash(), hash);

        await friend.open(link.slice(link.indexOf("#"), -12));
        await friend.message(/the link is damaged: its end is missing/);
      });
    }
  }));

test("a damaged or oversized link gets a message, and its text stays text", () =>
  withUser({}, async (user) => {
    await user.visit("#rule=<b>bold</b>");
    await user.message(/the link's `rule` cannot be used.*<b>bold<\/b>/s);
    assert.equal(await user.page.locator("b").count(), 0);
    await user.open(`pattern=${"o".repeat(40_000)}!`);
    await user.message(/the link is too long/);
    await user.open("seed=1&paused");
    await user.pausedAt(0);
    await user.keys("a", "5", "Alt+l");
    await user.message(/too large for a link/);
  }));

test("a phone pans, pinches, draws and types by touch", () =>
  withUser(PHONE, async (user) => {
    // The world has the 780x1504 pixels from 0,84, and a cell has 2.
    await user.visit("#pattern=2o$2o!&view=0,0,390&paused");
    await user.sees([390, 836, 4, 4]);
    await user.touch([[100, 200], [120, 240]]);
    await user.sees([430, 916, 4, 4]);
    await user.touch([[165, 448], [125, 448]], [[245, 448], [285, 448]]);
    await user.sees([450, 936, 8, 8]);

    const tap = (x, y) => user.page.touchscreen.tap(x, y);
    await tap(218, 21);
    await user.touch([[100, 301], [118, 301]]);
    await user.pausedAt(0, 4 + 10);
    // A pinch draws nothing.
    await user.touch([[150, 600], [170, 600]], [[250, 600], [230, 600]]);
    await user.setting(/2\.4 px\/cell/);
    await user.pausedAt(0, 4 + 10);
    await tap(280, 21);
    await user.pausedAt(0, 4);
    await tap(156, 21);
    await user.pausedAt(1, 4);

    // The field for the generation, on the panel's first page.
    const before = await user.liveBox();
    await tap(342, 21);
    await user.until(user.liveBox, ([, top]) => top < before[1]);
    user.page.once("dialog", (dialog) => dialog.accept("77"));
    await Promise.all([user.page.waitForEvent("dialog"), tap(180, 573)]);
    await tap(345, 573);
    await user.pausedAt(77, 4);
  }));

test("an embedded page has no panel, and lets the reader scroll past", () =>
  withUser({}, async (user) => {
    await user.visit("blog.html");
    const [left, , width, height] = await user.until(user.liveBox, ([, , width]) => width > 0);
    assert.ok(Math.abs(left + width / 2 - 250) <= 1 && width > 2.5 * height, "the blinker is in the middle");
    await user.page.mouse.move(100, 100);
    await user.page.mouse.wheel(0, 20);
    await user.until(() => user.page.evaluate(() => scrollY), /^20$/);
    await user.page.mouse.click(156, 301);
    await user.until(user.liveBox, ([, , width, height]) => width > 0 && height > 2.5 * width);

    const [full] = await Promise.all([user.context.waitForEvent("page"), user.page.mouse.click(468, 301)]);
    user.page = full;
    await user.pausedAt(0, 3);
    assert.doesNotMatch(full.url(), /embed/);
  }));

test("what version 1 of the page has stored is opened", () =>
  withUser({}, async (user) => {
    const fixture = (name) => fileURLToPath(new URL(`../../tests/fixtures/${name}`, import.meta.url));
    const drawing = fixture("viewer-v1/recovery/1/Ab3dEf/0-0.ckpt");
    const files = {
      "/toruslife/recovery/1/123-456/0-0-.ckpt": [...readFileSync(drawing)],
      "/toruslife/patterns/Mine.rle": [...Buffer.from(GLIDER)],
    };
    await user.visit("blank.html");
    await user.page.evaluate(async (files) => {
      const opening = indexedDB.open("toruslife", 1);
      opening.onupgradeneeded = () => {
        const table = opening.result.createObjectStore("files");
        Object.entries(files).forEach(([path, bytes]) => table.put(new Uint8Array(bytes), path));
      };
      await new Promise((resolve) => (opening.onsuccess = resolve));
    }, files);
    await user.visit("");
    await user.title(/running/);
    await user.keys("Enter");
    const { generation, population, hash } = native("run", drawing, "--engine", "reference", "--gens", "0");
    await user.pausedAt(generation, population);
    assert.equal(await user.hash(), hash);
    await user.keys("Delete");
    await user.command("paste mine");
    await user.page.mouse.click(300, 300);
    await user.pausedAt(generation, 5);
  }));
