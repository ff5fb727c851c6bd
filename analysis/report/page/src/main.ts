// The page of a report, from top to bottom.
import "uplot/dist/uPlot.min.css";
import "./style.css";
import { readReport, type Report } from "./data";
import { box, element, note } from "./dom";
import { Model } from "./model";
import { overview } from "./overview";
import { ReplayView } from "./replay";
import { SweepView } from "./sweep";
import { TableView } from "./table";

/** Of the libraries in the page, from bundle.mjs. */
declare const LICENCES: string;

function footer({ files, version }: Report): HTMLElement {
  const folded = (summary: string, text: string) =>
    element("details", {}, element("summary", {}, summary), element("pre", {}, text));
  return element(
    "footer",
    {},
    ...files.map((file) => folded(`The scene of ${file.name}, as run`, file.scene)),
    folded("Licences", LICENCES),
    note(`tumble ${version}`),
  );
}

function build(report: Report): void {
  const model = new Model(report);
  const sweep = new SweepView(model);
  const parts = [
    overview(model),
    sweep.root,
    new ReplayView(model).root,
    new TableView(model).root,
    footer(report),
  ];
  document.body.append(element("main", {}, ...parts));
  sweep.render();
  // A link such as report.html#variant=7 opens at that variant.
  const linked = model.numbers.indexOf(Number(/^#variant=(\d+)$/.exec(location.hash)?.[1]));
  const [first = 0] = model.replays.keys();
  model.choose(linked < 0 ? first : linked, linked >= 0);
}

readReport()
  .then(build)
  .catch((error: unknown) => {
    document.body.append(box("finding bad", `This report cannot be shown: ${String(error)}`));
    throw error;
  });
