import { language, t, term } from "./text.js";

/** A refusal by the API or the waiting room, or "offline". Its message is in the visitor's language. */
export class Problem extends Error {
  /** @param {{code?: string, reason?: string, detail?: string, field?: string}} body */
  constructor({ code = "unavailable", reason, detail, field = "" }) {
    // The API words its details in English only.
    const general = term("problem", code, (language === "en" && detail) || t("problem.refused"));
    const subject = field.startsWith("alternatives") ? "alternatives" : field.replace(/.*\./, "");
    super(code.startsWith("invalid_") ? term("invalid", subject, general) : general);
    this.code = code === "sold_out" && reason ? reason : code;
    this.field = field;
  }
}

/**
 * Words any failure. What is not a Problem comes from the browser, in its own language, as when a script cannot load.
 * @param {unknown} error
 */
export const asProblem = (error) => (error instanceof Problem ? error : new Problem({}));

/**
 * Calls the booking API, and rejects with a Problem.
 * @param {string} method
 * @param {string} path what follows /api/
 * @param {{query?: Record<string, string>, body?: unknown, headers?: Record<string, string>}} [request]
 * @returns {Promise<any>}
 */
export async function api(method, path, { query, body, headers } = {}) {
  const response = await fetch(`/api/${path}${query ? `?${new URLSearchParams(query)}` : ""}`, {
    method,
    headers: {
      Accept: "application/json",
      "Accept-Language": language,
      ...(body ? { "Content-Type": "application/json" } : {}),
      ...headers,
    },
    body: body ? JSON.stringify(body) : null,
    signal: AbortSignal.timeout(30_000),
  }).catch(() => {
    throw new Problem({ code: "offline" });
  });
  if (response.status === 204) return null;
  const isFile = response.headers.get("Content-Type") === "application/pdf";
  const answer = await (isFile ? response.blob() : response.json()).catch(() => {
    throw new Problem({});
  });
  // What a failing server says is meant for its operator, unless there is a phrase for it.
  if (response.status >= 500 && !term("problem", answer.code ?? "", "")) throw new Problem({});
  if (!response.ok) throw new Problem(answer);
  return answer;
}

/**
 * Makes a rejection handler that turns one kind of Problem into null.
 * @param {string} code
 */
export const unless = (code) => (/** @type {Problem} */ problem) => {
  if (problem.code !== code) throw problem;
  return null;
};

/** @param {number} ms */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
