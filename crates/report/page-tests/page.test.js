// Drives the page in headless Chromium. PADMAP and CHROMIUM name the programs if they are not the usual ones.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const PADMAP = process.env.PADMAP ?? fileURLToPath(new URL("../../../target/debug/padmap", import.meta.url));
const LINUX = ["-t", "x86_64-linux-gnu"];
const SOURCE = `
struct tight { int a; int b; };
#pragma pack(2)
struct inner { char tag; double value; };
#pragma pack()
struct holder { char flag; long count; struct inner inner; char text[100]; unsigned on : 1; };
`;

const folder = mkdtempSync(join(tmpdir(), "padmap-"));
let browser;
before(async () => {
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-background-networking"] });
});
after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

/** Opens padmap's output, and fails the test if that throws, logs an error or asks for anything. */
async function open(t, source, flags, { format = "html", colorScheme = "light" } = {}) {
  const file = join(folder, `page.${format}`);
  writeFileSync(file, spawnSync(PADMAP, ["show", "-", "--format", format, ...flags], { input: source, maxBuffer: 1 << 30 }).stdout);
  const page = await browser.newPage({ colorScheme, viewport: { width: 1400, height: 900 } });
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
  page.on("request", (request) => request.url() !== pathToFileURL(file).href && troubles.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(troubles, []);
  });
  await page.goto(pathToFileURL(file).href);
  return page;
}

const names = (page) => page.locator(".item .name").allTextContents();

test("the list searches and sorts", async (t) => {
  const page = await open(t, SOURCE, LINUX);
  assert.deepEqual(await names(page), ["struct tight", "struct inner", "struct holder"]);
  await page.selectOption("#sort", "waste");
  assert.deepEqual(await names(page), ["struct holder", "struct inner", "struct tight"]);
  await page.fill("#search", "INN");
  assert.deepEqual(await names(page), ["struct inner"]);
  assert.equal(await page.textContent("h1"), "struct inner");
});

test("each byte says why, nested records open, and cache lines show", async (t) => {
  const page = await open(t, SOURCE, LINUX);
  await page.click("text=struct holder");
  await page.locator(".piece.padding").first().hover();
  assert.match(await page.textContent("#why"), /7 bytes at offset 1.*count: long.*1, rounds up to 8/);
  assert.match(await page.textContent(".cache-line"), /cache line 1 starts at 64/);
  await page.locator(".piece", { hasText: "inner" }).first().click();
  await page.locator(".nested .piece", { hasText: "value" }).first().hover();
  assert.match(await page.textContent("#why"), /#pragma pack\(2\) at <stdin>:3 caps it/);
});

test("the keyboard alone reaches every reason", async (t) => {
  const page = await open(t, SOURCE, LINUX);
  for (const key of ["/", "ArrowDown", "ArrowDown", "Enter", "Tab", "Tab"]) await page.keyboard.press(key);
  assert.match(await page.textContent("#why h2"), /^count: long/);
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  assert.equal(await page.textContent(".nested h3"), "inner: struct inner");
  for (const key of ["Escape", "Home"]) await page.keyboard.press(key);
  assert.equal(await page.textContent("h1"), "struct tight");
});

test("targets stand side by side with the causes", async (t) => {
  const page = await open(t, SOURCE, [...LINUX, "-t", "i686-linux-gnu"]);
  await page.click("text=struct holder");
  const [left, right] = await Promise.all((await page.locator(".columns > .card").all()).map((card) => card.boundingBox()));
  assert.ok(left.y === right.y && left.x + left.width < right.x);
  assert.match(await page.textContent("main > .card"), /long aligns to 8 on x86_64 and 4 on i686/);
});

test("it follows the system's theme, and the button overrides that", async (t) => {
  const page = await open(t, SOURCE, LINUX, { colorScheme: "dark" });
  const red = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
  assert.ok((await red()) < 60);
  await page.click("#theme");
  assert.ok((await red()) > 200);
});

test("paths and messages stay text", async (t) => {
  const path = "</script><img src=x onerror=alert(1)><!--";
  const source = `#line 1 "${path}"\n#pragma pack(1)\nstruct s { char c; int i; };\nstruct broken { foo_t f; };`;
  const page = await open(t, source, LINUX);
  assert.equal(await page.textContent(".place"), `${path}:2`);
  assert.match(await page.textContent("main > .card"), /struct broken.*unknown type 'foo_t'/);
  assert.equal(await page.locator("img").count(), 0);

  const image = await open(t, '#include "</text><script>x</script>"\nstruct s { int i; };', LINUX, { format: "svg" });
  assert.equal(await image.locator("script, parsererror").count(), 0);
  assert.match(await image.locator("text").last().textContent(), /<\/text><script>/);
});

test("with 10,000 records only those on screen are drawn", async (t) => {
  const source = Array.from({ length: 10000 }, (_, n) => `struct r${n} { char c; long l[${1 + (n % 9)}]; short s; };`).join("\n");
  const page = await open(t, source, LINUX);
  assert.equal(await page.textContent("#count"), "10000 of 10000 records");
  assert.ok((await page.locator("*").count()) < 600);
  await page.press("#list", "End");
  assert.equal((await names(page)).at(-1), "struct r9999");
  await page.fill("#search", "r777");
  assert.equal(await page.textContent("#count"), "11 of 10000 records");
});
