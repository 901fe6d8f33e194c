package web

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var contentTypes = map[string]string{
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
	".png":  "image/png",
	".jpg":  "image/jpeg",
	".jpeg": "image/jpeg",
	".webp": "image/webp",
}

// assets are a room's files. Their URLs hold a version made from their content, so browsers keep them for good.
type assets struct {
	version       string
	logo          string
	plain, packed map[string]Response
}

// Asset returns the file at path, which is what follows /_stanchion/rooms/{room}/assets/ in its URL.
func (p *Pages) Asset(path, acceptEncoding string) (Response, bool) {
	version, name, _ := strings.Cut(path, "/")
	responses := p.assets.plain
	if acceptsGzip(acceptEncoding) {
		responses = p.assets.packed
	}
	response, found := responses[name]
	if found && version != p.assets.version {
		// The page came from a gateway with another release or branding. Ours will do, but must not be kept.
		response = response.with("Cache-Control", "no-store")
	}
	return response, found
}

func loadAssets(config Config) (*assets, error) {
	style, err := stylesheet(config)
	if err != nil {
		return nil, err
	}
	a := &assets{logo: "logo.svg", plain: map[string]Response{}, packed: map[string]Response{}}
	logo := builtIn("waiting/logo.svg")
	if config.Logo != "" {
		extension := strings.ToLower(filepath.Ext(config.Logo))
		if !strings.HasPrefix(contentTypes[extension], "image/") {
			return nil, fmt.Errorf("logo %s: use a .png, .svg, .jpg or .webp file", config.Logo)
		}
		a.logo = "logo" + extension
		if logo, err = readFile(config.Logo); err != nil {
			return nil, fmt.Errorf("logo: %w", err)
		}
	}
	bodies := map[string]string{"wait.css": style, a.logo: logo}
	for _, script := range []string{"waiting/wait.js", "shared/poller.js", "shared/work.js"} {
		bodies[script] = builtIn(script)
	}
	digest := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(bodies)) {
		body := []byte(bodies[name])
		digest.Write(body)
		a.plain[name] = newResponse(contentTypes[filepath.Ext(name)], "public, max-age=31536000, immutable", body)
		// An SVG that is opened by itself is a document, and could otherwise run scripts.
		a.plain[name].Header["Content-Security-Policy"] = "default-src 'none'; style-src 'unsafe-inline'"
		a.packed[name] = a.plain[name].gzipped()
	}
	a.version = hex.EncodeToString(digest.Sum(nil)[:6])
	return a, nil
}

func builtInStyle() string { return builtIn("shared/base.css") + builtIn("waiting/wait.css") }

func stylesheet(config Config) (string, error) {
	style := builtInStyle()
	if config.Colour != "" {
		accent, err := accentStyle(config.Colour)
		if err != nil {
			return "", err
		}
		style += accent
	}
	if config.Stylesheet != "" {
		custom, err := readText(config.Stylesheet)
		if err != nil {
			return "", fmt.Errorf("stylesheet: %w", err)
		}
		style += custom
	}
	return style, nil
}

// forReaders matches what our own sources hold for people: comments that start a line, and indentation.
var forReaders = regexp.MustCompile(`(?m)^ *(?:/\*\*(?s:.*?)\*/\n|//.*\n)|^ +`)

func builtIn(name string) string {
	source, err := files.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return forReaders.ReplaceAllString(string(source), "")
}
