// What the server answers. The views are in web/views/, and the errors in web/messages.py.

import type { Choices, File, Variables } from "./choices.js";

/** Options as they were typed, by name. */
export type Texts = Record<string, string>;
/** The columns that are multiplied. */
export type Term = string[];
export type TextByColumn = [column: string, text: string][];
/** The text of a menu's entry, and its value. */
export type Entry = [text: string, value: string];
export type Changes = Partial<Choices>;
/** The parts of the variables that list columns. */
export type ColumnList = { [Key in keyof Variables]: Variables[Key] extends string[] ? Key : never }[keyof Variables];

export type Progress = { task: string; share: number | null };
export type Message<Result> = { progress: Progress | null } | { result: Result } | { error: Cause };

export type Setting = { part: "options" | "variables" | "forecast"; name: string; value: string };
export type DoubtfulRow = { line: number | string | null; cells: string[] };
export type Doubts = { names: string[]; rows: DoubtfulRow[]; keep: string };

export interface Cause {
  message: string;
  code?: string;
  /** The options that the message names, and those of them that say how to read a file. */
  options?: string[];
  reading?: string[];
  remedies?: { label: string; settings: Setting[] }[];
  columns?: string[] | null;
  table?: Doubts | null;
}

export type Opened = { data: File; options?: Texts };

export interface MethodOption {
  name: string;
  label: string;
  help: string;
  form: string;
  default: string;
  entries: Entry[];
  /** The criteria of stepwise selection to which it does not apply. */
  hidden_by: string[];
}

export type Method = { name: string; label: string; summary: string; options: MethodOption[] };

export interface Column {
  name: string;
  label: string;
  kind: "number" | "text" | "date";
  categorical: boolean;
  two_words: boolean;
  positive: boolean;
  values: string;
}

export interface Offers {
  yes_no: boolean;
  /** Whether the response has two values that least squares could fit too. */
  two_numbers: boolean;
  /** The event, and then the other value. */
  events: string[];
  methods: string[];
  in_time: boolean;
  levels: [column: string, levels: string[]][];
}

export type Switch = { name: string; term: Term; label: string; columns: string[] };
export type Mark = { rule: string; k: number; text: string; recommended: boolean };
export type Piece = { html: string };
export type Download = { name: string; base64: string; note?: string | null };

/** The views that are just a piece of a report. */
export type ReportView =
  "path" | "tables" | "effects" | "accuracy" | "residuals" | "estimators" | "predictions" | "chapter" | "nonlinear";

export interface Views extends Record<ReportView, Piece> {
  readable: null;
  sheets: string[];
  columns: Piece & { columns: Column[]; first: Variables; frequencies: string | null; warning: string };
  written: { choices: Choices; scenarios: string | null; note: string | null };
  scales: Piece & { scales: { name: string; text: string; alpha: string | null }[] };
  offers: Offers;
  terms: { switches: Switch[]; note: string };
  diagnosis: Piece & { more: string };
  families: Piece & { more: string };
  trace: Piece & {
    bend: number;
    end: number;
    cap: number | null;
    k: number[];
    curves: { column: string; values: (number | null)[] }[];
    note: string;
    left: string[];
  };
  rules: Piece & { marks: Mark[] };
  suggestion: Piece & { count: number; text: string };
  fit: Record<"k_text" | "sentence" | "r_squared" | "largest_vif" | "equation" | "findings", string> & {
    k: number;
    goodness_name: string;
    error_name: string;
    rule: string | null;
    rejected: boolean;
    rows: { column: string; cells: string[]; flipped: boolean }[];
  };
  cost: Piece & { rmse: string; verdict?: string; drop?: string };
  blank: { header: string[]; lacking: string[]; notes: TextByColumn; first: string[] } & Record<
    "naming" | "starting",
    number | null
  >;
  pasted: string[][] | null;
  grid: string[][];
  forecast: Piece & { paths: string };
  code: Record<string, string | undefined>;
}
