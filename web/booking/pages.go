// Package bookingpages serves the railway's pages.
//
// Every page is the same empty document, filled in by ES modules from the public booking API. So the
// handler knows no visitor, and nothing that it sends is private.
package bookingpages

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"

	"github.com/stanchion/stanchion/web"
)

//go:embed page.html logo.svg css js translations
var files embed.FS

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"worker-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// Handler serves /, /plan, /orders/, /account/ and /assets/, and answers any other path with a 404 page.
func Handler() http.Handler {
	// The URLs mirror the folders, so that relative imports mean the same to a browser and to a type checker.
	assets := map[string]fs.FS{"booking": files, "shared": web.Shared()}
	version := fingerprint(files, web.Shared())
	document := bytes.ReplaceAll(must(files.ReadFile("page.html")), []byte("VERSION"), []byte(version))

	mux := http.NewServeMux()
	for _, path := range []string{
		"/{$}", "/plan", "/orders/{$}", "/orders/{order}",
		"/account/{$}", "/account/register", "/account/forgot", "/account/reset", "/account/confirm",
	} {
		mux.Handle("GET "+path, page(http.StatusOK, document))
	}
	mux.Handle("GET /", page(http.StatusNotFound, document))
	for prefix, folder := range assets {
		for _, name := range names(folder) {
			mux.HandleFunc("GET /assets/{version}/"+prefix+"/"+name, func(w http.ResponseWriter, r *http.Request) {
				// A page from another release, as during an upgrade, gets this release's file, but must not keep it.
				if r.PathValue("version") == version {
					w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
				}
				http.ServeFileFS(w, r, folder, name)
			})
		}
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-cache")
		mux.ServeHTTP(w, r)
	})
}

func page(status int, body []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		_, _ = w.Write(body) // It fails only when the client has gone.
	}
}

func names(folder fs.FS) []string {
	return append(must(fs.Glob(folder, "*.*")), must(fs.Glob(folder, "*/*.*"))...)
}

// fingerprint changes with any file. It is in every asset's URL, so that a visitor in a rush fetches each only once.
func fingerprint(folders ...fs.FS) string {
	hash := sha256.New()
	for _, folder := range folders {
		for _, name := range names(folder) {
			hash.Write(must(fs.ReadFile(folder, name)))
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
}

// must unwraps a read of embedded files, which fails only if the binary was built wrongly.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
