// Package desk serves the railway's service desk: static files that call booking's admin API. They hold no secret and
// no data, so they need no login. Their styles and DOM helpers are the console's.
package desk

import (
	"embed"
	"net/http"

	"github.com/stanchion/stanchion/web/console"
)

//go:embed static
var files embed.FS

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Mount adds the pages to mux. The paths of their files are as in the source, so that imports resolve in both.
func Mount(mux *http.ServeMux) {
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { serve(w, r, "index.html") })
	mux.HandleFunc("GET /desk/static/{file}", func(w http.ResponseWriter, r *http.Request) {
		serve(w, r, r.PathValue("file"))
	})
	shared := console.Handler(nil)
	mux.HandleFunc("GET /console/static/{file}", func(w http.ResponseWriter, r *http.Request) {
		r.URL.Path = "/console/" + r.PathValue("file")
		shared.ServeHTTP(w, r)
	})
}

func serve(w http.ResponseWriter, r *http.Request, name string) {
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("Cache-Control", "no-cache")
	http.ServeFileFS(w, r, files, "static/"+name)
}
