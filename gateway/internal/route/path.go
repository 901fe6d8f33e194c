package route

import (
	"bytes"
	"encoding/hex"
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// structural are the characters that some origin gives a meaning to inside a path.
const structural = `/\.;%?#`

// decode removes one layer of escapes. A path is ambiguous if two origins could read it as different paths.
// A path in plain ASCII is returned as it is.
func decode(raw []byte) (decoded []byte, ambiguous bool) {
	decoded = raw
	if bytes.IndexByte(raw, '%') >= 0 {
		decoded, ambiguous = unescape(raw)
	}
	ascii := true
	for i, c := range decoded {
		ascii = ascii && c < utf8.RuneSelf
		_, escapedTwice := escapeAt(decoded, i)
		odd := c < ' ' || c == 0x7f || c == '\\' || c == ';' || c == '#'
		ambiguous = ambiguous || escapedTwice || odd || c == '/' && startsWithDotSegment(decoded[i+1:])
	}
	if !ascii {
		ambiguous = ambiguous || !utf8.Valid(decoded) ||
			countStructural(norm.NFKC.Bytes(decoded)) != countStructural(decoded)
	}
	return decoded, ambiguous || len(raw) == 0 || raw[0] != '/'
}

// startsWithDotSegment reports whether the first segment is one that an origin may drop or resolve: empty, or only
// dots and spaces.
func startsWithDotSegment(rest []byte) bool {
	trimmed := bytes.TrimLeft(rest, ". ")
	return len(rest) > 0 && (len(trimmed) == 0 || trimmed[0] == '/')
}

// unescape also reports escapes that are broken, or that no honest client needs.
func unescape(raw []byte) (decoded []byte, odd bool) {
	decoded = make([]byte, 0, len(raw))
	for i := 0; i < len(raw); i++ {
		c, escaped := escapeAt(raw, i)
		if escaped {
			i += 2
			alphanumeric := 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9'
			odd = odd || alphanumeric || c != '%' && strings.IndexByte(structural, c) >= 0
		} else {
			odd = odd || c == '%'
		}
		decoded = append(decoded, c)
	}
	return decoded, odd
}

func escapeAt(text []byte, i int) (byte, bool) {
	if text[i] == '%' && i+2 < len(text) {
		var value [1]byte
		if _, err := hex.Decode(value[:], text[i+1:i+3]); err == nil {
			return value[0], true
		}
	}
	return text[i], false
}

func countStructural(text []byte) (n int) {
	for _, c := range text {
		if strings.IndexByte(structural, c) >= 0 {
			n++
		}
	}
	return n
}

// fold brings look-alike Unicode spellings to one form. Case is left to the comparison.
func fold(decoded []byte) []byte {
	for _, c := range decoded {
		if c >= utf8.RuneSelf {
			return bytes.ToLower(norm.NFKC.Bytes(decoded))
		}
	}
	return decoded
}

// readings returns an ambiguous path as the most forgiving origin would read it, and as one would that leaves ".."
// alone.
func readings(decoded []byte) (resolved, literal []byte) {
	const layers = 3
	for range layers {
		decoded, _ = unescape(fold(decoded))
	}
	if end := bytes.IndexAny(decoded, "?#\x00"); end >= 0 {
		decoded = decoded[:end]
	}
	for segment := range bytes.FieldsFuncSeq(decoded, func(r rune) bool { return r == '/' || r == '\\' }) {
		if segment, _, _ = bytes.Cut(segment, []byte(";")); len(segment) > 0 {
			literal = append(append(literal, '/'), bytes.TrimSpace(segment)...)
		}
	}
	return []byte(path.Clean("/" + string(literal))), literal
}
