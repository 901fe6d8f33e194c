// The shapes of docs/openapi/booking.yaml that the pages read.

/** @typedef {{amount: number, currency: string}} Money */
/** @typedef {{id: string, name: string, names?: Record<string, string>}} Station */
/** @typedef {Station & {arrives?: string, departs?: string, on_ride?: boolean}} Stop */
/** @typedef {{ride: string, number: string, from: Station, to: Station, departs: string, arrives: string}} Ride */
/** @typedef {{class: string, remaining: number, remaining_with_seat_change: number, price: Money, letters?: string, berths?: string[]}} Offer */
/** @typedef {Ride & {sale: string, opens_at?: string, classes: Offer[]}} Train */
/** @typedef {{car: number, class: string, layout: string, seats: {seat: string, row: number, letter: string, berth?: string}[]}} Car */
/** @typedef {{car: number, seat: string, berth?: string, from: string, to: string}} Seat */
/** @typedef {Ride & {id: string, state: string, claim_code?: string, price: Money, passenger: string, document: string, class: string, seats: Seat[]}} Ticket */
/** @typedef {{name: string, document: string, document_type: string, class: string, seat_letter?: string, berth?: string}} Passenger */
/** @typedef {{id?: string, name: string, document: string, document_type: string}} SavedPassenger */

/**
 * @typedef {object} Config
 * @property {string} now
 * @property {string} first_date
 * @property {string} last_date
 * @property {string} [room]
 * @property {string[]} document_types
 * @property {number} max_party
 * @property {string} payments
 */

/**
 * @typedef {object} Order
 * @property {string} order
 * @property {string} state
 * @property {string} [token]
 * @property {string} [reason]
 * @property {string} [pay_by]
 * @property {Money} [total]
 * @property {Money} [refunded]
 * @property {Ticket[]} [tickets]
 */

/**
 * @typedef {object} Account
 * @property {string} username
 * @property {string} [name]
 * @property {string} [email]
 * @property {string} [phone]
 * @property {string} [document]
 * @property {string} [document_type]
 * @property {boolean} [document_proved]
 */

export {};
