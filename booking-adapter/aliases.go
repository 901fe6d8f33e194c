package adapter

import (
	"context"

	"github.com/stanchion/stanchion/booking-adapter/backend"
)

// These types are those of the package backend, so a program may mix the two packages.
type (
	Board        = backend.Board
	BoardItem    = backend.BoardItem
	Client       = backend.Client
	ClientConfig = backend.ClientConfig
	Guard        = backend.Guard
	GuardConfig  = backend.GuardConfig
	KeySource    = backend.KeySource
	Pass         = backend.Pass
	Session      = backend.Session
)

// The headers that pass between the gateway and an origin.
const (
	PassHeader    = backend.PassHeader
	CommandHeader = backend.CommandHeader
)

// ErrSessionGone is [backend.ErrSessionGone].
var ErrSessionGone = backend.ErrSessionGone

// ErrOtherMode is [backend.ErrOtherMode].
var ErrOtherMode = backend.ErrOtherMode

// NewClient is [backend.NewClient].
func NewClient(config ClientConfig) (*Client, error) { return backend.NewClient(config) }

// NewGuard is [backend.NewGuard].
func NewGuard(config GuardConfig) (*Guard, error) { return backend.NewGuard(config) }

// KeysAt is [backend.KeysAt].
func KeysAt(address string) KeySource { return backend.KeysAt(address) }

// PassFrom is [backend.PassFrom].
func PassFrom(ctx context.Context) (Pass, bool) { return backend.PassFrom(ctx) }
