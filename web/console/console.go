// Package console serves the operator's console: static files that call the operator API, and previews
// of the waiting page. None of it holds a secret or a room's data, so it needs no login.
package console

import (
	"net/http"

	"github.com/stanchion/stanchion/web"
)

// Handler serves GET /, /console/ and /_stanchion/. rooms has each room's pages, by the room's name.
func Handler(rooms map[string]*web.Pages) http.Handler { return http.NotFoundHandler() }
