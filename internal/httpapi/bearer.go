package httpapi

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/stanchion/stanchion/internal/problem"
)

// Bearer returns the token in the request's Authorization header, or "" if it has none.
func Bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// SameSecret reports whether given is the secret, which an empty text never is.
// It compares hashes, so that the time taken tells neither the secret nor its length.
func SameSecret(given, secret string) bool {
	givenHash, secretHash := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(secret))
	return subtle.ConstantTimeCompare(givenHash[:], secretHash[:]) == 1 && given != ""
}

// Unauthorized asks for a bearer token in w's header, and returns the problem to answer with.
func Unauthorized(w http.ResponseWriter, detail string) *problem.Problem {
	w.Header().Set("WWW-Authenticate", "Bearer")
	return problem.New(http.StatusUnauthorized, "unauthorized", detail)
}
