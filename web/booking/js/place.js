import { api, currentAccount, Problem, pause, unless } from "./api.js";
import { forgetDraft, saveDraft } from "./draft.js";
import { keepToken } from "./tokens.js";

/** @import { Order } from "./types.js" */

/** After these the order may or may not exist, so the next try must repeat the key. */
const undecided = /^(offline|unavailable|busy|waiting_room|throttled)$/;

/**
 * Places an order at most once, however often this is called, and returns where its page is under /orders/.
 * @param {import("./draft.js").Draft} draft
 */
export async function place(draft) {
  const body = {
    rides: draft.trains.map((train) => train.ride),
    passengers: draft.passengers,
    contact: draft.contact.trim() || undefined,
    allow_seat_change: draft.allow_seat_change,
    waitlist: draft.waitlist,
  };
  if (draft.attempt?.body !== JSON.stringify(body)) draft.attempt = { key: uuid(), body: JSON.stringify(body) };
  const headers = { "Idempotency-Key": draft.attempt.key };
  saveDraft(draft);
  try {
    const account = await currentAccount();
    const { order, token = "" } = await decided(() => api("POST", "orders", { body, headers }));
    forgetDraft();
    // An account's order leaves no key behind on a device that its owner may log out of.
    return account || keepToken(order, token) ? order : `${order}#${token}`;
  } catch (error) {
    if (!undecided.test(/** @type {Problem} */ (error).code)) draft.attempt = undefined;
    saveDraft(draft);
    throw error;
  }
}

/**
 * Sends an order and follows it out of the queue. One that was lost there is sent again.
 * @param {() => Promise<Order>} send
 */
async function decided(send) {
  let order = await send();
  const { token = "" } = order;
  while (order.state === "queued") {
    await pause(500);
    const asked = api("GET", `orders/${order.order}`, { headers: { "Order-Token": order.token ?? token } });
    order = { ...order, ...((await asked.catch(unless("unknown_order"))) ?? (await send())) };
  }
  if (order.state === "rejected") throw new Problem({ code: order.reason });
  return order;
}

/** Plain HTTP has no crypto.randomUUID. */
function uuid() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  const hex = [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
