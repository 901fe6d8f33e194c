// Package bookingpages serves the railway's pages.
//
// Every page is the same empty document, filled in by ES modules from the public booking API. So the
// handler knows no visitor, and nothing that it sends is private.
package bookingpages

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"strings"

	"github.com/stanchion/stanchion/internal/brand"
	"github.com/stanchion/stanchion/web"
)

//go:embed page.html logo.svg css js translations
var files embed.FS

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"worker-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// Handler serves /, /plan, /orders/, /account/ and /assets/, and answers any other path with a 404 page.
func Handler() http.Handler { return Branded(brand.Brand{}) }

// Branded is Handler with a railway's name, logo, colour and links.
func Branded(b brand.Brand) http.Handler {
	// The URLs mirror the folders, so that relative imports mean the same to a browser and to a type checker.
	assets := map[string]fs.FS{"booking": files, "shared": web.Shared()}
	logo, accent := look(b)
	version := fingerprint(logo.Content+accent, files, web.Shared())
	var rendered bytes.Buffer
	view := map[string]any{"Assets": "/assets/" + version, "Brand": b, "Logo": logo.Name}
	must(0, template.Must(template.ParseFS(files, "page.html")).Execute(&rendered, view))
	document := rendered.Bytes()

	mux := http.NewServeMux()
	for _, path := range []string{
		"/{$}", "/plan", "/orders/{$}", "/orders/{order}",
		"/account/{$}", "/account/register", "/account/forgot", "/account/reset", "/account/confirm",
	} {
		mux.Handle("GET "+path, page(http.StatusOK, document))
	}
	mux.Handle("GET /", page(http.StatusNotFound, document))
	asset := func(path string, serve http.HandlerFunc) {
		mux.HandleFunc("GET /assets/{version}/"+path, func(w http.ResponseWriter, r *http.Request) {
			// A page from another release, as during an upgrade, gets this release's file, but must not keep it.
			if r.PathValue("version") == version {
				w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
			}
			serve(w, r)
		})
	}
	for prefix, folder := range assets {
		for _, name := range names(folder) {
			asset(prefix+"/"+name, func(w http.ResponseWriter, r *http.Request) {
				http.ServeFileFS(w, r, folder, name)
			})
		}
	}
	asset("brand/"+logo.Name, brandFile(logo.ContentType, logo.Content))
	asset("brand/accent.css", brandFile("text/css; charset=utf-8", accent))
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

// look returns the logo and the stylesheet of a brand. The built-in logo takes the brand's colour.
func look(b brand.Brand) (logo brand.Logo, accent string) {
	if b.Colour != nil {
		accent = b.Colour.Style()
	}
	own, wanted := brand.Brand{}.AccentOnWhite(), b.AccentOnWhite()
	recolour := strings.NewReplacer(hex.EncodeToString(own[:]), hex.EncodeToString(wanted[:]))
	builtIn := recolour.Replace(string(must(files.ReadFile("logo.svg"))))
	return cmp.Or(b.Logo, brand.Logo{Name: "logo.svg", ContentType: "image/svg+xml", Content: builtIn}), accent
}

func brandFile(contentType, content string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Content-Security-Policy", brand.LogoPolicy)
		_, _ = io.WriteString(w, content) // It fails only when the client has gone.
	}
}

func names(folder fs.FS) []string {
	return append(must(fs.Glob(folder, "*.*")), must(fs.Glob(folder, "*/*.*"))...)
}

// fingerprint changes with any file. It is in every asset's URL, so that a visitor in a rush fetches each only once.
func fingerprint(branding string, folders ...fs.FS) string {
	hash := sha256.New()
	hash.Write([]byte(branding))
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
