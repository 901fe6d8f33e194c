// Package backend is what a Go backend needs to stand behind the waiting room. It does not link fasthttp.
//
// Guard verifies passes offline. Client extends and finishes sessions, and keeps the board.
package backend
