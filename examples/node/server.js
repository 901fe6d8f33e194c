// This shop takes an order only from a visitor whom the waiting room has admitted, and then gives their window to the next.
import { createServer } from "node:http";
import { parseArgs } from "node:util";
import { createRemoteJWKSet, jwtVerify } from "jose";

const { values: flags } = parseArgs({
  options: {
    port: { type: "string", default: "3000" },
    gateway: { type: "string", default: "http://127.0.0.1:8080" },
  },
});
const keys = createRemoteJWKSet(new URL("/_stanchion/keys", flags.gateway), { cooldownDuration: 1000 });

/**
 * @param {import("node:http").IncomingMessage} request
 * @returns {Promise<string>} the session's id; rejects unless the request has a valid pass
 */
async function sessionOf(request) {
  const pass = String(request.headers["stanchion-pass"]);
  const { payload } = await jwtVerify(pass, keys, { algorithms: ["EdDSA"], issuer: "stanchion", audience: "main" });
  return String(payload.sid);
}

createServer(async (request, response) => {
  if (request.method !== "POST" || request.url !== "/orders") {
    response.writeHead(404).end();
    return;
  }
  try {
    const session = await sessionOf(request);
    response.writeHead(200, { "Stanchion-Command": "finish" }).end(`ordered in session ${session}\n`);
  } catch {
    response.writeHead(401).end("this request must come through the waiting room\n");
  }
}).listen(Number(flags.port), "127.0.0.1");
