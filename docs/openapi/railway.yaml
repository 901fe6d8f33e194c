openapi: 3.1.0
info:
  title: Stanchion railway API
  version: "1"
  description: |
    The booking backend's `--admin-listen` address, for the railway's staff. Answers hold personal data in full.
    Errors are RFC 9457 problems with a stable `code`. Every change is durable when answered, and safe to repeat.
security: [{ admin: [] }]

paths:
  /v1/runs:
    get:
      summary: The runs of a service date, with their sales
      parameters:
        - { name: date, in: query, schema: { type: string, format: date }, description: "Today in the agency's zone, if absent." }
        - { name: after, in: query, schema: { type: string }, description: The `next` of the page before. }
      responses:
        "200":
          description: Up to 2,000 in order of departure, and at the end those that were sold and that the timetable no longer has
          content:
            application/json:
              schema:
                type: object
                required: [date, runs]
                properties:
                  date: { type: string, format: date }
                  next: { type: string, description: Absent on the last page. }
                  runs: { type: array, items: { $ref: "#/components/schemas/Run" } }
        default: { $ref: "#/components/responses/Problem" }

  /v1/runs/{run}:
    parameters: [{ $ref: "#/components/parameters/Run" }]
    get:
      summary: One run, with its cars
      responses:
        "200": { $ref: "#/components/responses/Run" }
        default: { $ref: "#/components/responses/Problem" }

  /v1/runs/{run}/passengers.csv:
    parameters: [{ $ref: "#/components/parameters/Run" }]
    get:
      summary: A row for each seat of each paid ticket
      responses:
        "200": { description: UTF-8 with a byte-order mark, content: { text/csv: { schema: { type: string } } } }
        default: { $ref: "#/components/responses/Problem" }

  /v1/runs/{run}/keep:
    parameters: [{ $ref: "#/components/parameters/Run" }]
    post:
      summary: Take cars off sale, for another channel
      requestBody: { $ref: "#/components/requestBodies/Cars" }
      responses:
        "200": { $ref: "#/components/responses/Run" }
        default: { $ref: "#/components/responses/Problem" }

  /v1/runs/{run}/release:
    parameters: [{ $ref: "#/components/parameters/Run" }]
    post:
      summary: Put cars back on sale, first to the waitlist
      requestBody: { $ref: "#/components/requestBodies/Cars" }
      responses:
        "200": { $ref: "#/components/responses/Run" }
        default: { $ref: "#/components/responses/Problem" }

  /v1/runs/{run}/cancel:
    parameters: [{ $ref: "#/components/parameters/Run" }]
    post:
      summary: Cancel a run for good, and refund in full the tickets that can no longer be used
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                since: { type: string, format: date-time, description: "When the train stopped running, if that was before now." }
      responses:
        "200": { $ref: "#/components/responses/Run" }
        default: { $ref: "#/components/responses/Problem" }

  /v1/orders/find:
    post:
      summary: The latest 200 orders with a ticket for a document, leaving out those that ended unpaid
      requestBody:
        required: true
        content: { application/json: { schema: { type: object, required: [document], properties: { document: { type: string } } } } }
      responses:
        "200":
          description: Newest first
          content:
            application/json:
              schema:
                type: object
                required: [orders]
                properties:
                  orders: { type: array, items: { $ref: "#/components/schemas/Order" } }
        default: { $ref: "#/components/responses/Problem" }

  /v1/orders/{order}:
    parameters: [{ $ref: "#/components/parameters/Order" }]
    get:
      summary: One order
      responses:
        "200": { $ref: "#/components/responses/Order" }
        default: { $ref: "#/components/responses/Problem" }

  /v1/orders/{order}/revoke:
    parameters: [{ $ref: "#/components/parameters/Order" }]
    post:
      summary: Cancel an unpaid order, or refund paid tickets in full
      description: "Problems: 409 `wrong_state` for only some tickets of an unpaid order."
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                tickets: { type: array, items: { type: string }, description: "Ticket ids. Default: all." }
      responses:
        "200": { $ref: "#/components/responses/Order" }
        default: { $ref: "#/components/responses/Problem" }

  /v1/displaced:
    get:
      summary: Held and paid tickets that a newer timetable or fleet has changed
      responses:
        "200":
          description: Oldest first
          content:
            application/json:
              schema:
                type: object
                required: [displaced]
                properties:
                  displaced:
                    type: array
                    items:
                      type: object
                      required: [order, cause, ticket]
                      properties:
                        order: { type: string }
                        cause: { type: string }
                        contact: { type: string }
                        ticket: { $ref: "#/components/schemas/Ticket" }
        default: { $ref: "#/components/responses/Problem" }

  /v1/refunds/failed:
    get:
      summary: Refunds that the provider has refused, that have failed, or that need the buyer to act
      responses:
        "200":
          description: Oldest order first. Each has its `order` and `contact`.
          content:
            application/json:
              schema:
                type: object
                required: [refunds]
                properties:
                  refunds: { type: array, items: { $ref: "#/components/schemas/Refund" } }
        default: { $ref: "#/components/responses/Problem" }

  /v1/refunds/{refund}/retry:
    parameters: [{ $ref: "#/components/parameters/Refund" }]
    post:
      summary: Ask the provider for a failed refund once more
      description: "Problems: 404 `unknown_refund`; 409 `wrong_state` unless it is `failed`."
      responses:
        "200": { $ref: "#/components/responses/Order" }
        default: { $ref: "#/components/responses/Problem" }

  /v1/refunds/{refund}/settle:
    parameters: [{ $ref: "#/components/parameters/Refund" }]
    post:
      summary: Record that a failed refund has been paid some other way
      description: "Problems: 404 `unknown_refund`; 409 `wrong_state` unless it is `failed`."
      responses:
        "200": { $ref: "#/components/responses/Order" }
        default: { $ref: "#/components/responses/Problem" }

  /v1/accounts/{login}/document:
    put:
      summary: Record that staff have seen an account's owner with a document
      description: |
        The account then lists every ticket for that document. Another account that typed the same number loses it.
        Problems: 404 `unknown_account`; 422 `invalid_account`.
      parameters: [{ name: login, in: path, required: true, schema: { type: string }, description: "Username, e-mail address or phone number." }]
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, required: [document], properties: { document: { type: string }, document_type: { type: string, default: passport } } }
      responses:
        "200":
          description: The account, masked
          content:
            application/json:
              schema:
                type: object
                required: [username, document, document_type, document_proved]
                properties:
                  username: { type: string }
                  name: { type: string }
                  email: { type: string }
                  phone: { type: string }
                  document: { type: string }
                  document_type: { type: string }
                  document_proved: { type: boolean }
                  email_confirmed: { type: boolean }
                  phone_confirmed: { type: boolean }
                  can_reset: { type: boolean }
        default: { $ref: "#/components/responses/Problem" }

  /v1/lookup:
    post:
      summary: With PostgreSQL, the latest 200 orders of an account or a passenger, from the partitioned look-up tables
      description: "Give exactly one member. The tables are about a second behind the ledger. Problems: 422 `invalid_query`."
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, properties: { order: { type: string }, login: { type: string }, document: { type: string } } }
      responses:
        "200":
          description: Newest first, without rejected orders
          content:
            application/json:
              schema:
                type: object
                required: [orders]
                properties:
                  orders:
                    type: array
                    items: { type: object, required: [order, state], properties: { order: { type: string }, state: { type: string } } }
        default: { $ref: "#/components/responses/Problem" }

components:
  securitySchemes:
    admin: { type: http, scheme: bearer, description: STANCHION_ADMIN_TOKEN }
  parameters:
    Run: { name: run, in: path, required: true, schema: { type: string }, description: "A run's key, or its service date and number if they name one run: 2026-03-03_G1." }
    Order: { name: order, in: path, required: true, schema: { type: string } }
    Refund: { name: refund, in: path, required: true, schema: { type: string }, description: A refund's `id`. }
  requestBodies:
    Cars:
      required: true
      content: { application/json: { schema: { type: object, required: [cars], properties: { cars: { type: array, items: { type: integer } } } } } }
  responses:
    Run: { description: The run, content: { application/json: { schema: { $ref: "#/components/schemas/Run" } } } }
    Order: { description: The order, content: { application/json: { schema: { $ref: "#/components/schemas/Order" } } } }
    Problem:
      description: "400 `bad_request`; 401; 404 `unknown_run`, `unknown_order`; 422 `invalid_request`, naming the `field`; 503 `busy`, `unavailable`"
      content:
        application/problem+json:
          schema:
            type: object
            required: [status, code, detail]
            properties: { title: { type: string }, status: { type: integer }, code: { type: string }, detail: { type: string }, field: { type: string } }
  schemas:
    Money:
      type: object
      required: [amount, currency]
      properties:
        amount: { type: integer }
        currency: { type: string }
        decimals: { type: integer, description: The price is the amount divided by ten to this power. }
    Station: { type: object, required: [id, name], properties: { id: { type: string }, name: { type: string } } }
    Seat:
      type: object
      description: A standing place has car 0 and an empty seat.
      required: [car, seat, from, to]
      properties: { car: { type: integer }, seat: { type: string }, from: { type: string }, to: { type: string } }
    Run:
      type: object
      required: [run, number, from, to, departs, arrives, cancelled, kept_cars, classes]
      properties:
        run: { type: string }
        number: { type: string }
        from: { $ref: "#/components/schemas/Station" }
        to: { $ref: "#/components/schemas/Station" }
        departs: { type: string, format: date-time }
        arrives: { type: string, format: date-time }
        in_timetable: { type: boolean, description: "If false, the stations and times are the first and last that were sold." }
        cancelled: { type: boolean }
        kept_cars: { type: array, items: { type: integer } }
        classes: { type: array, items: { $ref: "#/components/schemas/Sales" } }
        cars:
          type: array
          description: Absent from the list of runs and from a cancellation.
          items:
            type: object
            required: [car, class, rows, layout]
            properties:
              car: { type: integer }
              class: { type: string }
              rows: { type: integer }
              layout: { type: string }
              levels: { type: array, items: { type: string } }
        sold_in_kept_cars: { type: array, description: Given with `cars`., items: { $ref: "#/components/schemas/Seat" } }
        orders_changed: { type: integer, description: Given by a cancellation. }
    Sales:
      type: object
      required: [class, places, remaining, held, paid, refunded, waitlisted, revenue]
      properties:
        class: { type: string }
        places: { type: integer }
        remaining: { type: integer, description: Places on sale from the first stop to the last. }
        held: { type: integer }
        paid: { type: integer }
        refunded: { type: integer }
        waitlisted: { type: integer }
        revenue: { type: array, description: "Paid tickets and fees kept, by currency.", items: { $ref: "#/components/schemas/Money" } }
    Order:
      type: object
      required: [order, state, total, charges, refunds, tickets]
      properties:
        order: { type: string }
        state: { type: string }
        reason: { type: string }
        contact: { type: string }
        total: { $ref: "#/components/schemas/Money" }
        charges: { type: array, description: The payment provider's ids., items: { type: string } }
        refunds: { type: array, items: { $ref: "#/components/schemas/Refund" } }
        tickets: { type: array, items: { $ref: "#/components/schemas/Ticket" } }
    Refund:
      type: object
      required: [id, charge, amount, sent, state]
      properties:
        id: { type: string }
        charge: { type: string }
        amount: { $ref: "#/components/schemas/Money" }
        state: { type: string, examples: [owed, sent, failed, settled] }
        sent: { type: boolean, description: The state is `sent` or `settled`. }
        problem: { type: string, examples: [refused, failed, requires_action], description: Given while it is `failed`. }
        detail: { type: string, description: The provider's reason. }
        order: { type: string }
        contact: { type: string }
    Ticket:
      type: object
      description: Stations and times are those that the passenger sees. The passenger is blank once erased.
      required: [state, number, from, to, departs, arrives, passenger, document_type, document, class, price, seats]
      properties:
        state: { type: string }
        id: { type: string }
        reason: { type: string, examples: [run_cancelled, connection_lost, revoked] }
        change: { type: string, examples: [retimed, reseated, restored, withdrawn, stop_dropped, no_seat] }
        run: { type: string }
        number: { type: string }
        from: { $ref: "#/components/schemas/Station" }
        to: { $ref: "#/components/schemas/Station" }
        departs: { type: string, format: date-time }
        arrives: { type: string, format: date-time }
        passenger: { type: string }
        document_type: { type: string }
        document: { type: string }
        class: { type: string }
        price: { $ref: "#/components/schemas/Money" }
        seats: { type: array, items: { $ref: "#/components/schemas/Seat" } }
