// Writes page.html: the styles and the script as two elements, with the licences of the libraries in them.
import { buildSync } from "esbuild";
import { readFileSync, writeFileSync } from "node:fs";

const LIBRARIES = ["three", "uplot"];

const licences = LIBRARIES.map((name) => {
  const { version } = JSON.parse(readFileSync(`node_modules/${name}/package.json`, "utf8"));
  return `${name} ${version}\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8").trim()}`;
}).join("\n\n\n");

const { outputFiles } = buildSync({
  entryPoints: ["src/main.ts"],
  outdir: "out",
  write: false,
  bundle: true,
  minify: true,
  target: "es2022",
  legalComments: "none",
  define: { LICENCES: JSON.stringify(licences) },
});
const output = (ending) => outputFiles.find((file) => file.path.endsWith(ending)).text;

if (/<!--|<\/script/i.test(output(".js")))
  throw new Error("the script holds text that would end its element");
writeFileSync("page.html", `<style>${output(".css")}</style>\n<script>${output(".js")}</script>\n`);
