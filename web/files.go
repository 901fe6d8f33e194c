package web

import (
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileBytes bounds each of the operator's files: every waiting visitor downloads them.
const maxFileBytes = 512 << 10

func readFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(content) > maxFileBytes {
		return "", fmt.Errorf("%s is larger than %d KiB", path, maxFileBytes>>10)
	}
	return string(content), err
}

func readText(path string) (string, error) {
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
