import { confirmed, onClick, onSubmit, rowButton, values } from "./actions.js";
import { call, inRoom, listSales } from "./api.js";
import { element, find, setOptions, showTable, write } from "./dom.js";
import { clock, count } from "./format.js";

/**
 * @typedef {{session_id: string, started_at: string, expires_at: string, idle_expires_at: string,
 *   staff: boolean, identity?: string}} Session
 */

const pageSize = 20;
let offset = 0;

/** @param {Session} session */
const row = ({ session_id, started_at, expires_at, idle_expires_at, staff, identity }) => [
  element("code", "", session_id),
  identity ? element("code", "", identity) : staff ? "Staff" : "Visitor",
  clock(started_at),
  clock(idle_expires_at),
  clock(expires_at),
  rowButton("End", `session ${session_id}`, async () => {
    if (!(await confirmed("End this session?", "The visitor must join the line again.", "End the session"))) return;
    await call("DELETE", `/v1/sessions/${encodeURIComponent(session_id)}`);
    return "The session has ended.";
  }),
];

/** @returns {Promise<void>} */
export async function show() {
  /** @type {{sessions: Session[], total: number}} */
  const { sessions, total } = await inRoom("GET", `/sessions?limit=${pageSize}&offset=${offset}`);
  if (offset > 0 && !sessions.length) {
    offset = 0;
    return show();
  }
  showTable("#session-list", {
    name: "Sessions",
    empty: "Nobody has a session.",
    headings: ["Session", "Who", "Started", "Idles out", "Ends", ""],
    rows: sessions.map(row),
  });
  find("#session-pages", HTMLElement).hidden = total <= pageSize && offset === 0;
  find("#earlier", HTMLButtonElement).disabled = offset === 0;
  find("#later", HTMLButtonElement).disabled = offset + pageSize >= total;
  write("#session-count", `${count(offset + 1)}–${count(offset + sessions.length)} of ${count(total)}`);
}

export async function enter() {
  const sales = (await listSales()).filter((sale) => sale.invite_only && !/ended|cancelled/.test(sale.state));
  setOptions(
    find("#void [name=sale]", HTMLSelectElement),
    sales.length ? sales.map(({ id, name }) => [id, name]) : [["", "No sale needs invites"]],
  );
}

onClick("#earlier", async () => {
  offset = Math.max(0, offset - pageSize);
  return undefined;
});

onClick("#later", async () => {
  offset += pageSize;
  return undefined;
});

onClick("#end-all", async () => {
  const warning = "Everyone on the site must join the line again, even in the middle of an order.";
  if (!(await confirmed("End every session?", warning, "End all sessions"))) return;
  await inRoom("DELETE", "/sessions");
  return "Every session has ended.";
});

onClick("#clear-line", async () => {
  const warning = "Everyone who is waiting loses their place. This cannot be undone.";
  if (!(await confirmed("Clear the line?", warning, "Clear the line"))) return;
  await inRoom("DELETE", "/line");
  return "The line is cleared.";
});

const form = find("#void", HTMLFormElement);
onSubmit(form, async () => {
  const { sale, kind, value } = values(form);
  await inRoom("POST", `/sales/${encodeURIComponent(sale)}/void`, { [kind]: value });
  form.reset();
  return "The invite is void.";
});
