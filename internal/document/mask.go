package document

import (
	"strings"
	"unicode/utf8"
)

// MaskName keeps enough of a clean name to tell a party apart: "L* Wei", "李*", "张*丰".
func MaskName(name string) string {
	words := strings.Split(name, " ")
	if len(words) == 1 {
		return mask(name, 1, min(1, utf8.RuneCountInString(name)/3))
	}
	for i, word := range words[:len(words)-1] {
		words[i] = mask(word, 1, 0)
	}
	return strings.Join(words, " ")
}

// MaskNumber hides at least half of a clean document number: "E1*****89".
func MaskNumber(number string) string {
	keep := min(2, len(number)/4)
	return mask(number, keep, keep)
}

// MaskContact hides the middle of a clean e-mail address or phone number: "l*@example.com", "+86*******8000".
func MaskContact(contact string) string {
	if local, domain, ok := strings.Cut(contact, "@"); ok {
		return mask(local, 1, 0) + "@" + domain
	}
	return mask(contact, 3, min(4, len(contact)/3))
}

// mask stars all but the first head and last tail characters, or all of a text that is no longer than those.
func mask(text string, head, tail int) string {
	runes := []rune(text)
	if len(runes) <= head+tail {
		head, tail = 0, 0
	}
	for i := head; i < len(runes)-tail; i++ {
		runes[i] = '*'
	}
	return string(runes)
}
