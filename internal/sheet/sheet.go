// Package sheet writes CSV that is safe to open in a spreadsheet.
package sheet

import (
	"encoding/csv"
	"io"
	"strings"
)

// Write writes rows as UTF-8 with a byte-order mark, without which Excel guesses another encoding.
// A cell that a spreadsheet would run as a formula gets a leading apostrophe.
func Write(w io.Writer, rows [][]string) error {
	if _, err := io.WriteString(w, "\ufeff"); err != nil {
		return err
	}
	out := csv.NewWriter(w)
	var cells []string
	for _, row := range rows {
		cells = cells[:0]
		for _, cell := range row {
			if start := strings.TrimSpace(cell); start != "" && strings.Contains("=+-@", start[:1]) {
				cell = "'" + cell
			}
			cells = append(cells, cell)
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// Text marks a cell that a spreadsheet could read as a number, which would cost an order or a document its last
// digits or its leading zeros.
func Text(cell string) string {
	if cell != "" && cell[0] >= '0' && cell[0] <= '9' {
		return "'" + cell
	}
	return cell
}
