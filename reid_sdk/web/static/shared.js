// Text only ever reaches the page through textContent or an attribute, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const pictureOf = (kind, id) => `api/${kind}?id=${encodeURIComponent(id)}`;

export async function call(path, body) {
  const isFile = body instanceof Blob;
  const response = await fetch(`api/${path}`, body && {
    method: "POST",
    headers: { "Content-Type": isFile ? "application/octet-stream" : "application/json" },
    body: isFile ? body : JSON.stringify(body),
  }).catch(() => {
    throw new Error("The server does not answer. Is reid-sdk serve still running?");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ detail: response.statusText }));
  const message = Array.isArray(problem.detail) ? problem.detail[0].msg : problem.detail;
  throw Object.assign(new Error(message), { span: problem.span });
}

export function clock(seconds) {
  return `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(1).padStart(4, "0")}`;
}
