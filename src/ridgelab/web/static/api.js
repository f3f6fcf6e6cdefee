// Asking the server. An answer is lines of JSON: any progress, then one result or error.

import * as connection from "./connection.js";
import * as progress from "./progress.js";
import { choices, lang } from "./store.js";
import { word } from "./words.js";

export const base = document.documentElement.dataset.base;

const address = (path, query) => `${base}/${path}?${new URLSearchParams({ lang, ...query })}`;

/** Gives the result, or throws an error with a `code`, a `message` and the `options` that it names. */
async function ask(path, init, query) {
  const job = {};
  let last;
  connection.asked(job);
  try {
    for await (last of messages(await fetch(address(path, query), init))) {
      connection.heard();
      if ("progress" in last) progress.report(job, last.progress);
    }
  } catch (error) {
    throw init.signal?.aborted ? error : connection.lost();
  } finally {
    connection.ended(job);
    progress.finish(job);
  }
  return outcome(last);
}

function outcome(message = {}) {
  if ("result" in message) return message.result;
  throw message.error ?? connection.lost();
}

async function* messages(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = chunk.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
  if (rest) yield JSON.parse(rest);
}

export const wordsOf = (lang) => ask("words", {}, { lang });
export const post = (path, query) => ask(path, { method: "POST", keepalive: true }, query);
export const checked = (value) => ask("check", { method: "POST", body: JSON.stringify(value) });
export const view = (name, signal, value = choices) =>
  ask(`views/${name}`, { method: "POST", body: JSON.stringify(value), signal });

/** `fetch` cannot tell how far an upload is. */
export async function upload(file, signal) {
  // A browser would send all of it before reading the server's refusal.
  if (file.size > Number(document.documentElement.dataset.limit)) throw { message: word("too_large") };
  const request = new XMLHttpRequest();
  request.open("POST", address("open/upload", { name: file.name }));
  request.responseType = "json";
  request.upload.onprogress = ({ loaded, total }) => {
    connection.heard();
    progress.report(request, { task: word("uploading"), share: total ? loaded / total : null });
  };
  signal?.addEventListener("abort", () => request.abort());
  connection.asked(request);
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(file);
  });
  connection.ended(request);
  progress.finish(request);
  signal?.throwIfAborted();
  if (request.response) return outcome(request.response);
  await wordsOf(lang); // If the server answers this, the fault lay with the file.
  throw { message: word("not_sent", { file: file.name }) };
}
