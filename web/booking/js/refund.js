import { Problem } from "./api.js";
import { confirmThat } from "./dialog.js";
import { fill, h } from "./dom.js";
import { day, named, price } from "./format.js";
import { choice, notice } from "./forms.js";
import { unusable } from "./standing.js";
import { t } from "./text.js";
import { seatName } from "./tickets.js";

/** @import { Money, Order, Ticket } from "./types.js" */

/**
 * Asks which tickets to refund, quoting as they are ticked. No fee above the one shown is accepted.
 * @param {Ticket[]} tickets
 * @param {(method: string, request: {query?: Record<string, string>, body?: unknown}) => Promise<any>} call the order's refund route
 * @param {(order: Order) => void} done
 */
export function askRefund(tickets, call, done) {
  const boxes = tickets.map((ticket) =>
    h("input", {
      type: "checkbox",
      value: ticket.id,
      checked: tickets.length === 1 || unusable(ticket),
      onchange: requote,
    }),
  );
  const summary = h("div", { role: "status" });
  const ticked = () => boxes.filter((box) => box.checked).map((box) => box.value);
  /** @type {{tickets: string[], max_fee: number} | null} */
  let quoted = null;

  /** @returns {Promise<unknown>} why there is no quote, if it was refused */
  async function requote() {
    const ids = ticked();
    quoted = null;
    fill(summary);
    if (!ids.length) return;
    try {
      /** @type {{fee: Money, refund: Money}} */
      const { fee, refund } = await call("GET", { query: { tickets: ids.join() } });
      if (ids.join() !== ticked().join()) return;
      quoted = { tickets: ids, max_fee: fee.amount };
      const facts = [
        h("div", {}, h("dt", {}, t("refund.fee")), h("dd", {}, price(fee))),
        h("div", {}, h("dt", {}, t("refund.back")), h("dd", { class: "total" }, price(refund))),
      ];
      fill(summary, h("dl", { class: "facts" }, facts));
    } catch (error) {
      fill(summary, notice("bad", /** @type {Error} */ (error).message));
      return error;
    }
  }

  async function send() {
    if (!ticked().length) throw new Problem({ code: "no_tickets" });
    if (!quoted) throw (await requote()) ?? new Problem({ code: "fee_changed" });
    done(await call("POST", { body: quoted }).catch((problem) => requote().then(() => Promise.reject(problem))));
  }

  const rows = tickets.map((ticket, i) => ticketChoice(boxes[i], ticket));
  const usual = t(tickets.some((ticket) => ticket.min_refund_fee) ? "refund.text_exchanged" : "refund.text");
  const text = tickets.every((ticket) => ticket.free_refund) ? t("refund.text_free") : usual;
  confirmThat(t("refund.title"), send, h("p", { class: "muted" }, text), ...rows, summary);
  requote();
}

/**
 * Labels the box by which a ticket is chosen.
 * @param {HTMLInputElement} box
 * @param {Ticket} ticket
 */
export function ticketChoice(box, ticket) {
  const seats = ticket.seats.filter((seat) => seat.seat).map((seat) => seatName(ticket, seat));
  const facts = [ticket.document, `${named(ticket.from)} → ${named(ticket.to)}`, day(ticket.departs), ...seats];
  return choice(box, `${ticket.passenger} · ${price(ticket.price)}`, facts.join(" · "));
}
