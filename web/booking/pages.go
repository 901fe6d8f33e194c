// Package bookingpages serves the railway's pages.
//
// Every page is the same empty document, filled in by ES modules from the public booking API. So the
// handler knows no visitor, and nothing that it sends is private.
package bookingpages

import (
	"crypto/sha256"
	"embed"
	"fmt"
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
	mux := http.NewServeMux()
	for _, path := range []string{"/{$}", "/plan", "/orders/{$}", "/orders/{order}", "/account/{$}", "/account/register", "/account/forgot", "/account/reset"} {
		mux.Handle("GET "+path, page(http.StatusOK))
	}
	mux.Handle("GET /", page(http.StatusNotFound))
	// The URLs mirror the folders, so that relative imports mean the same to a browser and to a type checker.
	mount(mux, "/assets/booking/", files)
	mount(mux, "/assets/shared/", web.Shared())
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-cache")
		mux.ServeHTTP(w, r)
	})
}

func page(status int) http.HandlerFunc {
	body := must(files.ReadFile("page.html"))
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		_, _ = w.Write(body) // It fails only when the client has gone.
	}
}

// mount serves each file of folder with an ETag, since embedded files have no modification time.
func mount(mux *http.ServeMux, prefix string, folder fs.FS) {
	for _, name := range append(must(fs.Glob(folder, "*.*")), must(fs.Glob(folder, "*/*.*"))...) {
		tag := fmt.Sprintf(`"%.8x"`, sha256.Sum256(must(fs.ReadFile(folder, name))))
		mux.HandleFunc("GET "+prefix+name, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("ETag", tag)
			http.ServeFileFS(w, r, folder, name)
		})
	}
}

// must unwraps a read of embedded files, which fails only if the binary was built wrongly.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
