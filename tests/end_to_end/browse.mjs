// Uses reports in headless Chromium with the network off, and prints what it saw as JSON.
//
//   node browse.mjs TOOLS_FOLDER CHROMIUM < steps.json
//
// A step is a name from STEPS and its arguments. Each adds what it returns, if anything, to `seen`.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const [tools, executablePath] = process.argv.slice(2);
const { chromium } = createRequire(`${tools}/`)("playwright-core");
const browser = await chromium.launch({
  executablePath,
  chromiumSandbox: process.getuid?.() !== 0,
  args: ["--enable-unsafe-swiftshader", "--disable-quic", "--disable-background-networking"],
});
const context = await browser.newContext({ offline: true, viewport: { width: 900, height: 700 } });
const page = await context.newPage();
const faults = [];
page.setDefaultTimeout(120000);
page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
page.on("pageerror", (error) => faults.push(error.stack));
page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
page.on("request", (request) => /^(file|data|blob):/.test(request.url()) || faults.push(request.url()));

const STEPS = {
  async open(path) {
    await page.goto(pathToFileURL(path).href);
    await page.waitForSelector("main");
  },
  resize: (width) => page.setViewportSize({ width, height: 700 }),
  click: (selector) => page.click(selector),
  async clickAt(selector, across, down) {
    const target = page.locator(selector).first();
    const { width, height } = await target.boundingBox();
    await target.click({ position: { x: across * width, y: down * height } });
  },
  fill: (selector, text) => page.fill(selector, text),
  scrub: (time) =>
    page.$eval(
      "#scrub",
      (slider, value) => {
        slider.value = value;
        slider.dispatchEvent(new Event("input"));
      },
      time,
    ),
  texts: (selector) => page.locator(selector).allTextContents(),
  overflow: () => page.evaluate(() => document.documentElement.scrollWidth - innerWidth),
  // Where the 3D view's strongly red pixels are, or its greenish ones, as shares of its size. Its canvas is
  // read in the frame that draws it.
  pixels: (colour) =>
    page.evaluate(async (wanted) => {
      const matches = {
        red: (r, g, b) => r > 100 && g < 30 && b < 30,
        green: (r, g, b) => g > r + 20 && g > b + 10,
      }[wanted];
      document.querySelector("#scrub").dispatchEvent(new Event("input"));
      await new Promise(requestAnimationFrame);
      const view = document.querySelector("#view canvas");
      const { width, height } = view;
      const copy = new OffscreenCanvas(width, height).getContext("2d");
      copy.drawImage(view, 0, 0);
      const { data } = copy.getImageData(0, 0, width, height);
      const found = { pixels: 0, down: 0 };
      for (let i = 0; i < width * height; i++)
        if (matches(data[4 * i], data[4 * i + 1], data[4 * i + 2])) {
          found.pixels++;
          found.down += (Math.floor(i / width) / height - found.down) / found.pixels;
        }
      return found;
    }, colour),
};

const seen = [];
try {
  for (const [name, ...values] of JSON.parse(readFileSync(0, "utf8"))) {
    const result = await STEPS[name](...values);
    if (result !== undefined) seen.push(result);
  }
} finally {
  await browser.close();
  console.log(JSON.stringify({ seen, faults }));
}
