// Package adapter joins the waiting room to whatever stands behind it.
//
// A backend uses Guard, which verifies passes offline, and Client, which extends and finishes sessions and keeps the board.
// The gateway uses Forwarder, which relays a request to an origin as it came, and never sends it twice.
package adapter
