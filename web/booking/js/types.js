// The shapes of docs/openapi/booking.yaml that the pages read.

/** @typedef {{amount: number, currency: string, decimals: number}} Money */
/** @typedef {{id: string, name: string, names?: Record<string, string>, city?: boolean}} Station */
/** @typedef {Station & {arrives?: string, departs?: string, on_ride?: boolean}} Stop */
/** @typedef {Ride & {sale: string, opens_at?: string, classes: Offer[]}} Train */
/** @typedef {{seat: string, row: number, letter: string, berth?: string}} CarSeat */
/** @typedef {{car: number, class: string, layout: string, seats: CarSeat[]}} Car */
/** @typedef {{car: number, seat: string, berth?: string, from: string, to: string}} Seat */
/** @typedef {Ride & TicketDetails} Ticket */
/** @typedef {{id?: string, name: string, document: string, document_type: string}} SavedPassenger */
/** @typedef {{class: string, connection_class?: string, seat_letter?: string, berth?: string}} Wishes */
/** @typedef {{type: string, discount_percent: number, min_age?: number, max_age?: number}} PassengerType */
/** @typedef {SavedPassenger & Wishes & {type?: string, born?: string}} Passenger */
/** @typedef {{amount: Money, state: string, returned_charge?: boolean}} Refund */
/** @typedef {{order: string, credit: Money, fee: Money, to_pay: Money, back: Money}} Exchange */

/**
 * @typedef {object} Ride
 * @property {string} ride
 * @property {string} number
 * @property {string} [mode]
 * @property {Station} from
 * @property {Station} to
 * @property {string} departs
 * @property {string} arrives
 */

/**
 * @typedef {object} Offer
 * @property {string} class
 * @property {number} remaining
 * @property {number} remaining_with_seat_change
 * @property {Money} price
 * @property {Record<string, Money>} [type_prices]
 * @property {string} [letters]
 * @property {string[]} [berths]
 */

/**
 * @typedef {object} TicketDetails
 * @property {string} id
 * @property {string} state
 * @property {string} [reason]
 * @property {string} [change]
 * @property {string} [sold_departs]
 * @property {string} [sold_arrives]
 * @property {boolean} [free_refund]
 * @property {string} [claim_code]
 * @property {string} [type]
 * @property {boolean} [exchangeable]
 * @property {Money} [min_refund_fee]
 * @property {{order: string, token?: string}} [successor]
 * @property {string} [barcode]
 * @property {Money} price
 * @property {string} passenger
 * @property {string} document
 * @property {string} class
 * @property {Seat[]} seats
 */

/**
 * @typedef {object} Config
 * @property {string} now
 * @property {string} first_date
 * @property {string} last_date
 * @property {string} [room]
 * @property {string[]} document_types
 * @property {number} max_party
 * @property {number} max_alternatives
 * @property {PassengerType[]} passenger_types
 * @property {string} payments
 * @property {("email" | "phone")[]} messages
 * @property {boolean} [illustrative_fares]
 */

/**
 * @typedef {object} Order
 * @property {string} order
 * @property {string} state
 * @property {string} [token]
 * @property {string} [reason]
 * @property {string} [pay_by]
 * @property {Money} [total]
 * @property {Refund[]} [refunds]
 * @property {Exchange} [exchange]
 * @property {number} [alternative]
 * @property {{alternative: number, total: Money, rides: (Ride & {class: string})[]}[]} [alternatives]
 * @property {boolean} [account]
 * @property {boolean} [notified]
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
 * @property {boolean} [email_confirmed]
 * @property {boolean} [phone_confirmed]
 * @property {boolean} [can_reset]
 */

export {};
