// Package console serves the operator's console: static files that call the operator API, and previews
// of the waiting page. None of it holds a secret or a room's data, so it needs no login.
package console

import (
	"embed"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/stanchion/stanchion/internal/problem"
	"github.com/stanchion/stanchion/web"
)

//go:embed static
var files embed.FS

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

var notFound = problem.New(http.StatusNotFound, "not_found", "The console is at /, and the API is under /v1/.")

// Handler serves GET /, /console/ and /_stanchion/. rooms has each room's pages, by the room's name.
func Handler(rooms map[string]*web.Pages) http.Handler {
	return HandlerFunc(func(room string) *web.Pages { return rooms[room] })
}

// HandlerFunc is Handler for rooms that come and go. pagesOf returns nil for a room that does not exist.
func HandlerFunc(pagesOf func(room string) *web.Pages) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { notFound.Write(w) })
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, files, "static/index.html")
	})
	mux.HandleFunc("GET /console/{file}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, files, "static/"+r.PathValue("file"))
	})
	mux.HandleFunc("GET /console/base.css", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, web.Shared(), "base.css")
	})
	inRoom := func(pattern string, serve func(http.ResponseWriter, *http.Request, *web.Pages)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if pages := pagesOf(r.PathValue("room")); pages != nil {
				serve(w, r, pages)
			} else {
				notFound.Write(w)
			}
		})
	}
	inRoom("GET /console/previews/{room}", listPreviews)
	inRoom("GET /console/previews/{room}/{state}", preview)
	inRoom("GET /_stanchion/rooms/{room}/assets/{path...}", asset)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cache-Control", "no-cache")
		mux.ServeHTTP(w, r)
	})
}

func listPreviews(w http.ResponseWriter, _ *http.Request, pages *web.Pages) {
	var states []string
	for _, sample := range web.Samples() {
		states = append(states, sample.Name)
	}
	w.Header().Set("Content-Type", "application/json")
	// It fails only when the client has gone.
	_ = json.NewEncoder(w).Encode(map[string][]string{"states": states, "languages": pages.Languages()})
}

func preview(w http.ResponseWriter, r *http.Request, pages *web.Pages) {
	samples := web.Samples()
	i := slices.IndexFunc(samples, func(sample web.Sample) bool { return sample.Name == r.PathValue("state") })
	if i < 0 {
		notFound.Write(w)
		return
	}
	view := samples[i].View
	view.Room, view.AcceptLanguage = r.PathValue("room"), r.URL.Query().Get("language")
	response, err := pages.Render(view)
	if err != nil {
		problem.New(http.StatusInternalServerError, "bad_template", err.Error()).Write(w)
		return
	}
	send(w, response)
}

func asset(w http.ResponseWriter, r *http.Request, pages *web.Pages) {
	if response, found := pages.Asset(r.PathValue("path"), r.Header.Get("Accept-Encoding")); found {
		send(w, response)
	} else {
		notFound.Write(w)
	}
}

func send(w http.ResponseWriter, response web.Response) {
	for name, value := range response.Header {
		w.Header().Set(name, value)
	}
	_, _ = w.Write(response.Body) // It fails only when the client has gone.
}
