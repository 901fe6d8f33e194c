package role

import "testing"

func TestEachRoleIncludesThoseBelowIt(t *testing.T) {
	allowed := map[Role]string{Viewer: "1000 0", Support: "1100 0", Operator: "1110 0", Admin: "1111 1", "": "0000 0"}
	for has, want := range allowed {
		digit := map[bool]string{false: "0", true: "1"}
		got := ""
		for _, needed := range []Role{Viewer, Support, Operator, Admin} {
			got += digit[has.Allows(needed)]
		}
		if got += " " + digit[has.Allows("")]; got != want {
			t.Errorf("%q allows %s, want %s", has, got, want)
		}
	}
}

func TestNamesHaveOneForm(t *testing.T) {
	for typed, want := range map[string]string{
		" Mei.Lin@Rail.test ": "mei.lin@rail.test", "ＭＥＩ": "mei", "美琳": "美琳", "Zoe\u0308": "zoë",
		"": "", "ADMIN": "", "a b": "", "a:b": "", "..": "", "a\u202eb": "", "=1": "",
	} {
		if got, err := Name(typed); got != want || (err == nil) != (want != "") {
			t.Errorf("%q gives %q and %v, want %q", typed, got, err, want)
		}
	}
}
