// Package brand reads an operator's logo and colour, for the waiting page and for the railway's shop, mail and tickets.
//
// Any colour is shaded until it is legible, and every file has a bounded size.
package brand

// Brand is how a railway presents itself. The zero value gives the built-in look.
type Brand struct {
	Name                 string
	TermsURL, PrivacyURL string
	Colour               *Colour
	Logo                 Logo
	// Picture is the logo for mail and paper. It is nil for an SVG, which neither can show.
	Picture *Picture
}

// AccentOnWhite is the colour to use in mail and on paper.
func (b Brand) AccentOnWhite() Colour {
	if b.Colour == nil {
		return ownAccent
	}
	return b.Colour.against(white, black, controlContrast)
}
