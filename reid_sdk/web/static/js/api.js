// Talks to the server, and puts whatever goes wrong into words.

/** @import { Span } from "./types.js" */

const STOPPED = "The server does not answer. Your search is kept: start reid-sdk serve again, then try again.";
const LOCKED =
  "The server has a new token. Your search is kept: open the link that it printed in another tab, then try again.";

export class Problem extends Error {
  /**
   * @param {string} message
   * @param {number} status It is 0 if no answer came.
   * @param {Span | null} [span] The characters of the description that are at fault.
   */
  constructor(message, status, span = null) {
    super(message);
    this.status = status;
    this.span = span;
  }
}

/**
 * @param {string} route
 * @param {Record<string, string | number | boolean | (string | number)[]>} [parameters]
 */
export function address(route, parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) => [value].flat().map((one) => [name, String(one)]));
  return pairs.length ? `api/${route}?${new URLSearchParams(pairs)}` : `api/${route}`;
}

/**
 * @param {string} url
 * @param {object} [body] A file is sent as it is, and anything else as JSON. With none, the request is a GET.
 */
export async function send(url, body) {
  const isFile = body instanceof Blob;
  const post = {
    method: "POST",
    body: isFile ? body : JSON.stringify(body),
    headers: { "Content-Type": isFile ? "application/octet-stream" : "application/json" },
  };
  const response = await fetch(url, body ? post : {}).catch(() => {
    throw new Problem(STOPPED, 0);
  });
  if (response.ok) return response;
  const { detail, span } = await response.json().catch(() => ({}));
  const said = Array.isArray(detail) ? detail.map((one) => `${one.loc.at(-1)}: ${one.msg}.`).join(" ") : detail;
  const inWords = { 401: LOCKED, 404: `${said} They may have been forgotten meanwhile.` }[response.status];
  const message = inWords ?? said ?? `The server failed, with status ${response.status}.`;
  throw new Problem(message, response.status, span);
}

/**
 * @param {string} url
 * @param {object} [body]
 */
export async function ask(url, body) {
  return (await send(url, body)).json();
}

/**
 * Saves the server's answer as a file.
 * @param {string} name
 * @param {string} url
 * @param {object} [body]
 */
export async function download(name, url, body) {
  const href = URL.createObjectURL(await (await send(url, body)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
