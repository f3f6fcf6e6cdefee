// Asking the server, showing how a request is going, and holding files open there.
// An answer is lines of JSON: any progress, then one result or error.

import { one, word } from "./dom.js";
import { choices, lang, watch } from "./store.js";

/** @import { Choices, File as DataFile } from "./choices.js" */
/** @import { Cause, Changes, Download, Message, Method, Opened, Progress, Texts, Views } from "./types.js" */

/** Why something cannot be done, in the user's words. */
export class Refusal extends Error {
  /** @param {Cause} details */
  constructor(details) {
    super(details.message);
    this.details = details;
  }
}

/** @type {(error: unknown) => Cause} */
export function causeOf(error) {
  if (error instanceof Refusal) return error.details;
  return { message: error instanceof Error ? error.message : String(error) };
}

const base = document.documentElement.dataset.base;

/** @type {(path: string, query?: Texts) => string} */
const address = (path, query) => `${base}/${path}?${new URLSearchParams({ lang, ...query })}`;

/**
 * Gives the result, or throws a `Refusal`.
 * @type {<Result>(path: string, init: RequestInit, query?: Texts) => Promise<Result>}
 */
async function ask(path, init, query) {
  const job = {};
  let last;
  asked(job);
  try {
    for await (last of messages(await fetch(address(path, query), init))) {
      heard();
      if ("progress" in last) report(job, last.progress);
    }
  } catch (error) {
    throw init.signal?.aborted ? error : lost();
  } finally {
    ended(job);
  }
  return outcome(last);
}

/** @type {<Result>(message?: Message<Result>) => Result} */
function outcome(message) {
  if (message && "result" in message) return message.result;
  throw message && "error" in message ? new Refusal(message.error) : lost();
}

/** @param {Response} response */
async function* messages(response) {
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line);
  }
  if (rest) yield JSON.parse(rest);
}

/** @type {(lang: string) => Promise<{ words: Texts, methods: Method[] }>} */
export const wordsOf = (lang) => ask("words", {}, { lang });

/** @type {<Result>(path: string, query?: Texts) => Promise<Result>} */
const post = (path, query) => ask(path, { method: "POST", keepalive: true }, query);

/** @type {(file: "example" | "given") => Promise<Opened>} */
export const open = async (file) => opened(await post(`open/${file}`));

/** @type {(file: File) => Promise<Choices>} */
export const study = (file) => ask("open/study", { method: "POST", body: file }, { name: file.name });

/** @type {<Name extends keyof Views>(name: Name, signal?: AbortSignal, value?: Changes) => Promise<Views[Name]>} */
export const view = (name, signal, value = choices) =>
  ask(`views/${name}`, { method: "POST", body: JSON.stringify(value), signal });

/** @type {(name: string) => Promise<Download>} */
export const download = (name) => ask(`views/${name}`, { method: "POST", body: JSON.stringify(choices) });

/**
 * `fetch` cannot tell how far an upload is.
 * @type {(file: File, signal: AbortSignal) => Promise<Opened>}
 */
export async function upload(file, signal) {
  // A browser would send all of it before reading the server's refusal.
  if (file.size > Number(document.documentElement.dataset.limit)) throw new Refusal({ message: word("too_large") });
  const request = new XMLHttpRequest();
  request.open("POST", address("open/upload", { name: file.name }));
  request.responseType = "json";
  request.upload.onprogress = ({ loaded, total }) => {
    heard();
    report(request, { task: word("uploading"), share: total ? loaded / total : null });
  };
  signal.addEventListener("abort", () => request.abort());
  asked(request);
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(file);
  });
  ended(request);
  signal.throwIfAborted();
  if (request.response) return opened(outcome(request.response));
  await wordsOf(lang); // If the server answers this, the fault lay with the file.
  throw new Refusal({ message: word("not_sent", { file: file.name }) });
}

const SILENCE_MS = 8000;

/** @type {Set<object>} */
const waiting = new Set();

let timer = 0;

/**
 * Say that the server is gone or silent. While it works, it reports five times a second.
 * @type {(key: string | null) => void}
 */
function say(key) {
  one("#connection").hidden = !key;
  if (key) one("#connection span").textContent = word(key);
}

function listen() {
  clearTimeout(timer);
  timer = waiting.size ? setTimeout(() => say("silent"), SILENCE_MS) : 0;
}

/** @type {(job: object) => void} */
function asked(job) {
  waiting.add(job);
  if (!timer) listen();
}

function heard() {
  say(null);
  listen();
}

/** @type {(job: object) => void} */
function ended(job) {
  if (running.delete(job)) drawProgress();
  waiting.delete(job);
  // A request that the page has dropped for a newer one is no sign of life.
  queueMicrotask(() => waiting.size || listen());
}

/** The error for a request that got no answer. */
function lost() {
  say("unreachable");
  return new Refusal({ code: "unreachable", message: word("unreachable") });
}

/** @type {Map<object, Progress | null>} */
const running = new Map();

/**
 * Show that `job` is running, with its `task` and the `share` that is done if they are known.
 * @type {(job: object, progress: Progress | null) => void}
 */
function report(job, progress) {
  running.set(job, progress);
  drawProgress();
}

/** One bar stands for whatever is taking long. */
function drawProgress() {
  const { task = word("working"), share = null } = [...running.values()].find(Boolean) ?? {};
  one("#progress").hidden = !running.size;
  if (one("#task").textContent !== task) one("#task").textContent = task;
  if (share === null) one("progress").removeAttribute("value");
  else one("progress").setAttribute("value", String(share));
}

/** @type {Set<string>} */
const held = new Set();
const ignore = () => {};

/**
 * The server counts the tab that opened a file as holding it.
 * @type {(answer: Opened) => Opened}
 */
function opened(answer) {
  held.add(answer.data.key);
  return answer;
}

/**
 * Whether the file is still open, as it may be after a reload.
 * @type {(data: DataFile) => Promise<boolean>}
 */
export const holdAgain = (data) =>
  post(`hold/${data.key}`).then(
    () => Boolean(opened({ data })),
    () => false,
  );

/** Keep the files of the present choices open on the server. Earlier ones stay there while there is room. */
export function holdPresent() {
  const wanted = [choices.data, choices.new_rows].flatMap((file) => file?.key || []);
  for (const key of held) {
    if (!wanted.includes(key) && held.delete(key)) post(`release/${key}`).catch(ignore);
  }
  for (const key of wanted.filter((each) => !held.has(each))) {
    held.add(key);
    post(`hold/${key}`).catch(ignore); // The panel that needs the file says if it has gone.
  }
}

/**
 * For a file that no step can come back to.
 * @type {(file: DataFile) => void}
 */
export function discard({ key }) {
  held.delete(key);
  post(`release/${key}`, { for_good: "true" }).catch(ignore);
}

watch(["data", "new_rows"], holdPresent);

addEventListener("pagehide", () => {
  for (const key of held) navigator.sendBeacon(`${base}/release/${key}`);
});
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
