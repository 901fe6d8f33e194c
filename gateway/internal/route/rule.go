package route

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
)

var methods = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}

// Rule selects requests. Terms of one kind are alternatives, and every kind that is named must match.
type Rule struct {
	methods    []string
	paths      []pathTerm
	extensions [][]byte
	addresses  Ranges
}

type pathTerm struct {
	text   string // As written, decoded.
	folded []byte // In the form that guards compare, with no slash at the end.
	exact  bool
}

// ParseRule reads terms separated by spaces: "POST /payments/callback 203.0.113.0/24", "*.css *.js" or "=/robots.txt".
func ParseRule(text string) (Rule, error) {
	var rule Rule
	terms := strings.Fields(text)
	if len(terms) == 0 {
		return rule, errors.New(`the rule is empty: write a path such as "/static/", or remove it`)
	}
	for _, term := range terms {
		extension, isExtension := strings.CutPrefix(strings.TrimPrefix(term, "*"), ".")
		switch {
		case strings.HasPrefix(strings.TrimPrefix(term, "="), "/"):
			path, err := parsePath(term)
			if err != nil {
				return rule, err
			}
			rule.paths = append(rule.paths, path)
		case isExtension && extension != "" && !strings.ContainsAny(extension, "/*,{"):
			rule.extensions = append(rule.extensions, []byte("."+extension))
		case slices.Contains(methods, strings.ToUpper(term)):
			rule.methods = append(rule.methods, strings.ToUpper(term))
		default:
			addresses, err := ParseRange(term)
			if err != nil {
				return rule, fmt.Errorf("cannot read %q: write a path (/static/), an extension (*.css), "+
					"a method (POST) or an address range (203.0.113.0/24), with spaces between them", term)
			}
			rule.addresses = append(rule.addresses, addresses)
		}
	}
	// Many frameworks would run POST /checkout/x.css as POST /checkout.
	if len(rule.extensions) > 0 && len(rule.methods) == 0 {
		rule.methods = []string{"GET"}
	}
	if slices.Contains(rule.methods, "GET") {
		rule.methods = append(rule.methods, "HEAD")
	}
	return rule, nil
}

// ParseGuard reads a rule that says what a room guards.
func ParseGuard(text string) (Rule, error) {
	rule, err := ParseRule(text)
	if err == nil && (len(rule.paths) == 0 || len(rule.extensions) > 0 || len(rule.addresses) > 0) {
		const advice = `cannot guard %q: write a path, with methods if you like, such as "/shop" or "POST /api/orders"`
		err = fmt.Errorf(advice, text)
	}
	return rule, err
}

func parsePath(term string) (pathTerm, error) {
	text, exact := strings.CutPrefix(term, "=")
	if !exact && strings.HasSuffix(text, "/*") {
		text = strings.TrimSuffix(text, "*")
	}
	decoded, ambiguous := decode([]byte(text))
	if ambiguous || strings.ContainsAny(text, "*?") {
		return pathTerm{}, fmt.Errorf("cannot use the path %q: write a plain one with no query or wildcard, "+
			"such as /static/, which covers everything below it", term)
	}
	return pathTerm{string(decoded), bytes.TrimSuffix(fold(decoded), []byte("/")), exact}, nil
}

// exempts matches narrowly: only the spelling that the operator wrote.
func (r *Rule) exempts(request *Request, path []byte, ambiguous bool) bool {
	return (len(r.methods) == 0 || !request.Overridden && r.allows(request.Method)) && r.exemptsPath(path, ambiguous) &&
		(len(r.addresses) == 0 || r.addresses.Contains(request.Client()))
}

func (r *Rule) exemptsPath(path []byte, ambiguous bool) bool {
	if len(r.paths) == 0 && len(r.extensions) == 0 {
		return true
	}
	if ambiguous {
		return false
	}
	return (len(r.paths) == 0 || slices.ContainsFunc(r.paths, func(t pathTerm) bool { return t.names(path) })) &&
		(len(r.extensions) == 0 || slices.ContainsFunc(r.extensions, func(e []byte) bool {
			return len(path) > len(e) && bytes.EqualFold(path[len(path)-len(e):], e)
		}))
}

// guards matches broadly: any spelling that an origin might take for the path.
// It returns the length of the match, or -1.
func (r *Rule) guards(request *Request, path []byte) int {
	longest := -1
	if len(r.methods) == 0 || request.Overridden || r.allows(request.Method) {
		for i := range r.paths {
			if r.paths[i].covers(path) {
				longest = max(longest, len(r.paths[i].folded))
			}
		}
	}
	return longest
}

func (r *Rule) allows(method []byte) bool {
	return slices.ContainsFunc(r.methods, func(m string) bool { return strings.EqualFold(m, string(method)) })
}

func (t *pathTerm) names(path []byte) bool {
	n := len(t.text)
	if len(path) < n || string(path[:n]) != t.text {
		return false
	}
	return len(path) == n || !t.exact && (path[n] == '/' || path[n-1] == '/')
}

func (t *pathTerm) covers(path []byte) bool {
	n := len(t.folded)
	if len(path) < n || !bytes.EqualFold(path[:n], t.folded) {
		return false
	}
	switch rest := path[n:]; {
	case len(rest) == 0 || rest[0] == '.' || rest[0] == ' ': // Some frameworks read /checkout.json as /checkout.
		return true
	case t.exact:
		return string(rest) == "/"
	default:
		return rest[0] == '/'
	}
}
