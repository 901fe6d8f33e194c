package document

import (
	"errors"
	"net/mail"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxNameLength = 100

// Name cleans a person's name, in any script. Its case and punctuation are kept.
func Name(typed string) (string, error) {
	name := fold(typed)
	switch {
	case len(typed) > maxTyped || utf8.RuneCountInString(name) > maxNameLength:
		return "", errors.New("a name has at most 100 characters")
	case strings.ContainsFunc(name, func(r rune) bool { return unicode.IsControl(r) || r == unicode.ReplacementChar }):
		return "", errors.New("the name has a character that cannot be printed")
	case !strings.ContainsFunc(name, unicode.IsLetter):
		return "", errors.New("give the name as it is written on the document")
	}
	return name, nil
}

// Email cleans an e-mail address to lower case. The result is safe in a mail header.
func Email(typed string) (string, error) {
	text := strings.ToLower(strings.ReplaceAll(fold(typed), "。", "."))
	address, err := mail.ParseAddress(strings.TrimPrefix(text, "mailto:"))
	if err == nil {
		email := address.Address
		_, domain, _ := strings.Cut(email, "@")
		plain := isASCII(email) && !strings.ContainsAny(email, `"[\ `)
		_, err := mail.ParseAddress(email)
		if err == nil && plain && len(email) <= 254 && strings.Contains(domain, ".") {
			return email, nil
		}
	}
	return "", errors.New("an e-mail address looks like name@example.com, in Latin letters")
}

// Contact cleans an e-mail address or a phone number, whichever was typed.
func Contact(typed string) (string, error) {
	if text := fold(typed); strings.Contains(text, "@") || strings.ContainsFunc(text, unicode.IsLetter) {
		return Email(typed)
	}
	return Phone(typed)
}

var usernamePattern = regexp.MustCompile(`^[a-z][a-z0-9._-]{1,29}$`)

// Username cleans an account's name to lower case. It can be taken for neither an e-mail address nor a phone number.
func Username(typed string) (string, error) {
	name := strings.ToLower(fold(typed))
	if !usernamePattern.MatchString(name) {
		return "", errors.New("a username has 2 to 30 Latin letters, digits, dots, dashes or underscores, " +
			"and starts with a letter")
	}
	return name, nil
}
