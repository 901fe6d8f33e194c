package brand

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	_ "image/png" // A logo may be in this format,
	"strings"

	_ "golang.org/x/image/webp" // or in this one.
)

const maxPictureSide = 4096

// Picture is an RGB JPEG, which every mail program and PDF reader can show.
type Picture struct {
	JPEG          []byte
	Width, Height int
}

// Picture draws the logo on white. It returns nil for an SVG.
func (l Logo) Picture() (*Picture, error) {
	if l.ContentType == logoTypes[".svg"] {
		return nil, nil
	}
	size, _, err := image.DecodeConfig(strings.NewReader(l.Content))
	if err != nil {
		return nil, fmt.Errorf("the logo is not a PNG, JPEG or WebP picture: %w", err)
	}
	if min(size.Width, size.Height) < 1 || max(size.Width, size.Height) > maxPictureSide {
		return nil, fmt.Errorf("the logo has %d × %d pixels: give each side from 1 to %d",
			size.Width, size.Height, maxPictureSide)
	}
	logo, _, err := image.Decode(strings.NewReader(l.Content))
	if err != nil {
		return nil, fmt.Errorf("the logo is damaged: %w", err)
	}
	paper := image.NewRGBA(logo.Bounds())
	draw.Draw(paper, paper.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(paper, paper.Rect, logo, paper.Rect.Min, draw.Over)
	var encoded bytes.Buffer
	if err := jpeg.Encode(&encoded, paper, &jpeg.Options{Quality: 92}); err != nil {
		return nil, err
	}
	return &Picture{encoded.Bytes(), size.Width, size.Height}, nil
}

// Fit returns the size of the picture when it fills as much of a box as its shape allows.
func (p *Picture) Fit(boxWidth, boxHeight float64) (width, height float64) {
	scale := min(boxWidth/float64(p.Width), boxHeight/float64(p.Height))
	return scale * float64(p.Width), scale * float64(p.Height)
}
