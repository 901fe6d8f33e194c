package invite

import (
	"strings"
	"testing"
	"time"
)

const key = "0123456789abcdef0123456789abcdef"

// siteToken signs claims as a site's JWT library would.
func siteToken(key, claims string) string {
	header := encoding.EncodeToString([]byte(`{"typ":"JWT","alg":"HS256"}`))
	signed := header + "." + encoding.EncodeToString([]byte(claims))
	return signed + "." + encoding.EncodeToString(mac(key, signed))
}

func TestIdentityFollowsTheDocumentedFormula(t *testing.T) {
	if got, want := Identity(key, Document, "E12345678"), "N3wt9PSNc434tMPA7GfzHQ"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSpellingsOfOnePersonShareAnIdentity(t *testing.T) {
	for _, c := range [][3]string{
		{Document, "E12345678", "ｅ1234 5678"},
		{Document, "11010519491231002X", "11010519491231002×"},
		{Email, "li@example.com", " Li@Example.com "},
		{ID, "m-42", "\u200b ｍ-42 "},
	} {
		if a, b := Identity(key, c[0], c[1]), Identity(key, c[0], c[2]); a == "" || a != b {
			t.Errorf("%q gives %q and %q", c, a, b)
		}
	}
	a := Identity(key, Document, "E12345678")
	if a == Identity(key, ID, "E12345678") || a == Identity(key+"x", Document, "E12345678") {
		t.Error("an identity must depend on its kind and on the key")
	}
}

func TestOurInvitesAndASitesNameTheSamePerson(t *testing.T) {
	want := Invite{Sale: "presale", Kind: Email, Identity: Identity(key, Email, "li@example.com"), Expires: 2000}
	for _, token := range []string{
		want.Sign(key), " https://shop.example/?a=1&stanchion_invite=" + want.Sign(key) + "&utm_source=mail#top",
		siteToken(key, `{"sale":"presale","sub":"Li@example.com","identity_kind":"email","exp":2000,"iat":1}`),
	} {
		if got, err := Read(key, token+"\n"); got != want || err != nil {
			t.Errorf("got %+v, %v", got, err)
		}
	}
	if want.Expired(time.Unix(1999, 0)) || !want.Expired(time.Unix(2000, 0)) || (Invite{}).Expired(time.Now()) {
		t.Error("an invite expires at exp, and never without it")
	}
}

func TestBadInvitesAreRefusedWithTheCause(t *testing.T) {
	good := siteToken(key, `{"sale":"s","sub":"1"}`)
	parts := strings.Split(good, ".")
	for token, want := range map[string]string{
		"":                 "incomplete",
		good[:len(good)-3]: "incomplete",
		encoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + parts[1] + ".": "not signed",
		siteToken(key+"x", `{"sale":"s","sub":"1"}`):                             "not signed",
		siteToken(key, `{"sub":"1"}`):                                            "no sale",
		siteToken(key, `{"sale":"s"}`):                                           "names nobody",
		siteToken(key, `{"sale":"s","sub":1}`):                                   "cannot be read",
		siteToken(key, `{"sale":"s","identity":"abc"}`):                          "16 bytes",
		siteToken(key, `{"sale":"s","sub":"1","identity_kind":"x"}`):             "identity_kind",
	} {
		if _, err := Read(key, token); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", token, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`{"sale":"s","sub":"E12345678","identity_kind":"document","exp":1e9}`)
	f.Add(`{"sale":"s","identity":"AAAAAAAAAAAAAAAAAAAAAA"}`)
	f.Add("a.b.c")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Read(key, text); err == nil {
			t.Fatal("an unsigned text was accepted")
		}
		if invite, err := Read(key, siteToken(key, text)); err == nil && len(invite.Sign(key)) <= maxTokenBytes {
			if again, err := Read(key, invite.Sign(key)); again != invite || err != nil {
				t.Fatalf("%+v came back as %+v, %v", invite, again, err)
			}
		}
	})
}
