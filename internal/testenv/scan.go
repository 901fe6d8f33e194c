package testenv

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Scan returns the text of each QR code in a picture, as zbar reads it.
func Scan(t testing.TB, picture []byte) []string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "picture")
	if err := os.WriteFile(path, picture, 0o600); err != nil {
		t.Fatal(err)
	}
	texts := filter(t, nil, "zbarimg", "-q", "--raw", "--nodbus", "-Sdisable", "-Sqr.enable", path)
	return strings.Fields(string(texts))
}

// PDFPage returns a grey picture of one page, counted from 1, at 100 dots an inch.
func PDFPage(t testing.TB, file []byte, page string) []byte {
	t.Helper()
	return filter(t, file, "pdftoppm", "-gray", "-r", "100", "-f", page, "-l", page, "-")
}

// PDFText returns the text of a PDF. A form feed ends each page.
func PDFText(t testing.TB, file []byte) string {
	t.Helper()
	return string(filter(t, file, "pdftotext", "-raw", "-", "-"))
}

// filter also fails the test if the program has any complaint.
func filter(t testing.TB, input []byte, program string, args ...string) []byte {
	t.Helper()
	var complaints bytes.Buffer
	command := exec.CommandContext(t.Context(), Program(t, program), args...)
	command.Stdin, command.Stderr = bytes.NewReader(input), &complaints
	output, err := command.Output()
	if err != nil || complaints.Len() > 0 {
		t.Fatalf("%s: %v %s", program, err, &complaints)
	}
	return output
}
