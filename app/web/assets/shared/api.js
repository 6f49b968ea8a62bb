// The public API. Paths are relative, so the pages work under a proxy's prefix too.

const PATIENCE_MS = 30_000;
const TRANSFER_PATIENCE_MS = 600_000;

/** A refusal or a failure, with the fields of the server's problem document. */
export class Problem extends Error {
  constructor(document) {
    super(document.detail);
    Object.assign(this, document);
  }
}

export class Api {
  #key;
  #patience;
  #onInvalidKey;
  #clockLead = 0;

  constructor(key, { patience, onInvalidKey } = {}) {
    this.#key = key;
    this.#patience = patience;
    this.#onInvalidKey = onInvalidKey;
  }

  get(path, query) {
    return this.#send("GET", path, { query });
  }

  /** An export, which may take long. */
  file(path, query) {
    return this.#send("GET", path, { query, isLarge: true });
  }

  post(path, body, query) {
    return this.#send("POST", path, { body, query });
  }

  put(path, body) {
    return this.#send("PUT", path, { body });
  }

  patch(path, body) {
    return this.#send("PATCH", path, { body });
  }

  delete(path) {
    return this.#send("DELETE", path, {});
  }

  /** Every item of a paged list. */
  async all(path, query) {
    const items = [];
    let after;
    do {
      const page = await this.get(path, { ...query, limit: 1000, after });
      items.push(...page.items);
      after = page.next;
    } while (after);
    return items;
  }

  /** Seconds since a time, by the server's clock: this device's may be wrong. */
  secondsSince(time) {
    return (Date.now() + this.#clockLead - Date.parse(time)) / 1000;
  }

  async #send(method, path, { body, query = {}, isLarge }) {
    const isUpload = body instanceof FormData;
    const search = new URLSearchParams(Object.entries(query).filter(([, value]) => isGiven(value)));
    // A header holds only ASCII. The server refuses the stand-ins as it does any wrong key.
    const headers = { Authorization: `Bearer ${this.#key.replace(/[^ -~]/g, "?")}` };
    if (body && !isUpload) headers["Content-Type"] = "application/json";
    let response, content;
    try {
      response = await fetch(`${path}?${search}`.replace(/\?$/, ""), {
        method,
        headers,
        body: isUpload ? body : JSON.stringify(body),
        signal: AbortSignal.timeout(this.#patience ?? (isUpload || isLarge ? TRANSFER_PATIENCE_MS : PATIENCE_MS)),
      });
      const isJson = response.status !== 204 && response.headers.get("Content-Type")?.includes("json");
      content = await (isJson ? response.json() : response.blob());
    } catch {
      throw new Problem({ code: "unreachable", detail: "The server does not answer. Check the connection." });
    }
    this.#clockLead = Date.parse(response.headers.get("Date")) - Date.now() || 0;
    if (response.ok) return content;
    if (content.code === "invalid_key") this.#onInvalidKey?.();
    const fromProxy = { code: "unreachable", detail: `The server could not be reached (HTTP ${response.status}).` };
    throw new Problem(content.code ? content : fromProxy);
  }
}

/** A multipart body. A list repeats its field, and empty values are left out. */
export function multipart(fields) {
  const form = new FormData();
  for (const [name, values] of Object.entries(fields)) {
    for (const value of [values].flat().filter(isGiven)) form.append(name, value);
  }
  return form;
}

function isGiven(value) {
  return value !== undefined && value !== null && value !== "";
}
