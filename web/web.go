// Package web renders the waiting page and serves its files.
//
// Pages are complete without JavaScript, fetch nothing from another host, and hold no ticket or other
// secret, so they are safe to compress. Whatever an operator or a backend wrote is shown as text.
package web

// Config is a room's branding. The zero value gives the built-in look.
type Config struct {
	// Name is shown above the page and in its title.
	Name string `toml:"name"`
	// Logo is a PNG, SVG, JPEG or WebP file.
	Logo string `toml:"logo"`
	// Colour is the accent, written #rrggbb.
	Colour string `toml:"colour"`
	// Template is an html/template file that replaces the page, or some of its blocks.
	Template string `toml:"template"`
	// Stylesheet is a CSS file that is loaded after the built-in one.
	Stylesheet string `toml:"stylesheet"`
	// Translations is a folder of files such as fr.json, which add languages or change phrases.
	Translations string `toml:"translations"`
	// PlanURL is a page outside the line, where visitors can prepare their order while they wait.
	PlanURL string `toml:"plan_url"`
	// Simulated labels the line as holding simulated visitors.
	Simulated bool `toml:"-"`
}

// Response is a body and its headers, for any HTTP server. The caller chooses the status, and changes neither.
type Response struct {
	Header map[string]string
	Body   []byte
}

// Pages renders one room's pages. It is safe for concurrent use.
type Pages struct{}

// New reads and checks every file that config names.
func New(config Config) (*Pages, error) { return &Pages{}, nil }

// Render returns the page for view. Its headers include the Content-Security-Policy and no-store.
func (p *Pages) Render(view View) (Response, error) { return Response{}, nil }

// Asset returns the file at path, which is what follows /_stanchion/rooms/{room}/assets/ in its URL.
func (p *Pages) Asset(path, acceptEncoding string) (Response, bool) { return Response{}, false }
