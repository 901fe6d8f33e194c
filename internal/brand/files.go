package brand

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileBytes bounds each of the operator's files: every waiting visitor downloads them.
const MaxFileBytes = 512 << 10

func readFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
	if len(content) > MaxFileBytes {
		return "", fmt.Errorf("%s is larger than %d KiB", path, MaxFileBytes>>10)
	}
	return string(content), err
}

// ReadText reads one of the operator's text files, such as a stylesheet.
func ReadText(path string) (string, error) {
	content, err := readFile(path)
	if err != nil {
		return "", err
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), content)
	if err != nil || !utf8.ValidString(text) {
		return "", fmt.Errorf("%s is not UTF-8: save it in that encoding", path)
	}
	return text, nil
}

var logoTypes = map[string]string{
	".svg": "image/svg+xml", ".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".webp": "image/webp",
}

// LogoPolicy is a logo's Content-Security-Policy. An SVG that is opened by itself is a document, and could otherwise
// run scripts.
const LogoPolicy = "default-src 'none'; style-src 'unsafe-inline'"

// Logo is an image file as the operator gave it.
type Logo struct {
	// Name is "logo" and the file's extension.
	Name, ContentType, Content string
}

// ReadLogo takes a PNG, SVG, JPEG or WebP file.
func ReadLogo(path string) (Logo, error) {
	extension := strings.ToLower(filepath.Ext(path))
	if logoTypes[extension] == "" {
		return Logo{}, fmt.Errorf("logo %s: use a .png, .svg, .jpg or .webp file", path)
	}
	content, err := readFile(path)
	if err != nil {
		return Logo{}, fmt.Errorf("logo: %w", err)
	}
	return Logo{"logo" + extension, logoTypes[extension], content}, nil
}
