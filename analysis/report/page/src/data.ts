// The data that `tumble report` writes into the page. A figure that is not finite is null.

export type Numbers = Float32Array | Float64Array;

/** Of every variant, even where the table holds only a sample. The counts are a histogram. */
export interface Summary {
  least: number | null;
  mean: number | null;
  greatest: number | null;
  missing: number;
  from: number;
  width: number;
  counts: Numbers;
}

export interface Column {
  name: string;
  unit: string;
  role: "variant" | "status" | "swept" | "parameter" | "metric";
  varies: boolean;
  values: Numbers;
  /** In a column of text, the values index these. */
  labels?: string[];
  summary?: Summary;
}

export interface ResultsFile {
  name: string;
  description: string;
  scene: string;
  variants: number;
  sweepVariants: number;
  statuses: Numbers;
  bodies: string[];
  joints: string[];
  eventKinds: string[];
  warnings: string[];
  falseOverall: string[];
  overall: { name: string; unit: string; value: number | null }[];
  failedVariants: Numbers;
  failureMessages: string[];
}

export interface Series {
  unit: string;
  width: number;
  values: Numbers;
}

/** The first rows of a variant's `total`. A table that was not recorded has no columns. */
export type Rows<Names extends string> = { total: number } & Partial<Record<Names, Numbers>>;

/** One variant of one file. A pose is a position and then a rotation, x y z w. */
export interface Run {
  variant: number;
  simulated: boolean;
  departs: boolean;
  stride: number;
  /** For each body: its track or a `Placing`, its colour, and its pose at the start. */
  bodies: Numbers;
  /** For each shape: its body (-1 for the world), its figure (-1 for a plane), 1 for a sensor, and its pose. */
  shapes: Numbers;
  /** For each joint: its two bodies (-1 for the world), its anchor in each, and its axis in the first. */
  joints: Numbers;
  /** When each of those breaks, or NaN. */
  jointBreaks: Numbers;
  /** For each probe that travels: the corners of its way, in each sample. */
  ways: Numbers[];
  /**
   * For each surface of water: the body that carries it (-1 for the world), its pose on that with y as the
   * normal, its least and greatest x and z, and its waves' vector, amplitude and rate.
   */
  water: Numbers;
  up: Numbers;
  time: Numbers;
  /** By their paths in the results. */
  series: Partial<Record<string, Series>>;
  impacts: Rows<"time" | "body_a" | "body_b" | "impulse" | "speed" | "point" | "normal">;
  events: Rows<"time" | "kind" | "body" | "other">;
  /** Each row is a time and a pose. */
  measured?: { body: number; rows: Numbers };
}

export const BODY_WIDTH = 9;
export const SHAPE_WIDTH = 10;
export const JOINT_WIDTH = 11;
export const WATER_WIDTH = 17;
export const MEASURED_WIDTH = 8;
export const Placing = { fixed: -1, unrecorded: -2, absent: -3 };

export interface Replay {
  reason: string;
  runs: Run[];
  divergence?: { time: number; body: number; distance: number; angle: number };
}

export interface Figure {
  positions: Numbers;
  normals: Numbers;
  indices: Numbers;
  reach: number;
}

export interface Report {
  version: string;
  tuning?: "minimize" | "maximize";
  files: ResultsFile[];
  /** The variant's number, its status, the parameters, the metrics. */
  columns: Column[];
  /** The second file's columns, row for row beside the first's. */
  comparison?: { matched: number; differing: number; differs: Numbers; columns: Column[] };
  replays: Replay[];
  figures: Figure[];
}

export const STATUSES = ["ok", "expectation false", "failed"];

interface ArrayPlace {
  $at: number;
  count: number;
  size: number;
}

function isArrayPlace(value: unknown): value is ArrayPlace {
  return typeof value === "object" && value !== null && "$at" in value;
}

/** The arrays are stored as planes: every number's first byte, then every number's second. */
function unpack(planes: Uint8Array, { $at, count, size }: ArrayPlace): Numbers {
  const bytes = new Uint8Array(count * size);
  for (let plane = 0; plane < size; plane++)
    for (let i = 0; i < count; i++) bytes[i * size + plane] = planes[$at + plane * count + i];
  return size === 4 ? new Float32Array(bytes.buffer) : new Float64Array(bytes.buffer);
}

export async function readReport(): Promise<Report> {
  const text = (id: string) => document.getElementById(id)?.textContent ?? "";
  const encoded = atob(text("arrays"));
  const packed = new Uint8Array(encoded.length);
  for (let i = 0; i < packed.length; i++) packed[i] = encoded.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  return JSON.parse(text("data"), (_, value: unknown) =>
    isArrayPlace(value) ? unpack(planes, value) : value,
  ) as Report;
}
