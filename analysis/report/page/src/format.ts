// Numbers, names and colours as the page shows them.
import { type Column, STATUSES } from "./data";

export function figure(value: number | null, digits = 4): string {
  if (value === null || !Number.isFinite(value)) return String(value ?? NaN);
  if (Number.isInteger(value) && Math.abs(value) < 1e9) return String(value);
  const rounded = Number(value.toPrecision(digits));
  return Math.abs(rounded) < 1e-4 || Math.abs(rounded) >= 1e7 ? rounded.toExponential() : String(rounded);
}

function hasUnit(unit: string): boolean {
  return unit !== "" && unit !== "1";
}

export function quantity(value: number | null, unit: string): string {
  return hasUnit(unit) ? `${figure(value)} ${unit}` : figure(value);
}

export function title({ name, unit }: { name: string; unit: string }): string {
  return hasUnit(unit) ? `${name} (${unit})` : name;
}

export function cell(column: Column, row: number, digits = 4): string {
  const value = column.values[row];
  return (column.role === "status" ? STATUSES : column.labels)?.[value] ?? figure(value, digits);
}

export function assignment(column: Column, row: number): string {
  return `${column.name} = ${column.labels ? cell(column, row) : quantity(column.values[row], column.unit)}`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Okabe and Ito's colours, which stay apart under each kind of colour blindness. */
export const BLUE = "#0072b2";
export const ORANGE = "#e69f00";
export const GREEN = "#009e73";
export const RED = "#d55e00";
export const PURPLE = "#cc79a7";
export const SKY = "#56b4e9";
export const YELLOW = "#f0e442";
export const INK = "#1c2430";
export const GREY = "#8a93a0";
export const PALETTE = [BLUE, ORANGE, GREEN, PURPLE, SKY, RED, INK];

const VIRIDIS = [
  [68, 1, 84],
  [65, 68, 135],
  [42, 120, 142],
  [34, 168, 132],
  [122, 209, 81],
  [253, 231, 37],
];

/** From 0 to 1, dark to light. */
export function shade(share: number): string {
  if (!Number.isFinite(share)) return "#d5d9df";
  const place = Math.min(Math.max(share, 0), 1) * (VIRIDIS.length - 1);
  const low = Math.min(Math.floor(place), VIRIDIS.length - 2);
  const channels = VIRIDIS[low].map((from, i) =>
    Math.round(from + (VIRIDIS[low + 1][i] - from) * (place - low)),
  );
  return `rgb(${channels.join()})`;
}
