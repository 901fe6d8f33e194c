package document

import (
	"strings"
	"testing"
)

func passport(typed string) (string, error) { return Number(Passport, typed) }
func resident(typed string) (string, error) { return Number(ResidentID, typed) }

var cleaners = map[string]func(string) (string, error){
	"type": Type, "passport": passport, "resident": resident, "name": Name, "email": Email, "phone": Phone,
	"contact": Contact, "username": Username,
}

var spellings = []struct {
	cleaner, clean string
	typed          []string
}{
	{"type", "passport", []string{"", " Passport "}},
	{"type", "resident_id", []string{"Resident ID", "resident-id"}},
	{
		"passport", "E12345678",
		[]string{
			"e1234 5678", "Ｅ１２３４５６７８", " E-1234–5678\n", "E1234\u00a05678", "\u202aE12345678\u202c",
			"\ufeffE1234\u30005678",
		},
	},
	{"passport", "A1234567", []string{"A123456(7)", "a123456（7）"}},
	{
		"resident", "11010519491231002X",
		[]string{
			"11010519491231002x", "110105 19491231 002X", "１１０１０５１９４９１２３１００２Ｘ", "11010519491231002×",
			"11010519491231002Ⅹ",
		},
	},
	{"name", "Li Wei", []string{"  Li   Wei ", "Ｌｉ\u3000Ｗｅｉ", "Li\tWei\r\n"}},
	{"name", "Zoë O'Neil", []string{"Zoe\u0308 O'Neil"}},
	{"name", "阿依古丽·买买提", nil},
	{
		"email", "li@example.com",
		[]string{
			" Li@Example.com ", "ｌｉ＠ｅｘａｍｐｌｅ．ｃｏｍ", "li@example。com", "mailto:li@example.com",
			"Li Wei <li@example.com>",
		},
	},
	{"email", "o'neil+rail@example.com", nil},
	{
		"phone", "+8613800138000",
		[]string{
			"+86 138 0013 8000", "13800138000", "138-0013-8000", "0086 13800138000", "8613800138000",
			"＋８６ １３８００１３８０００", "(+86) 138.0013.8000",
		},
	},
	{"phone", "+442079460000", []string{"+44 (0)20 7946 0000", "+44 020 7946 0000"}},
	{"phone", "+390669812345", []string{"+39 06 6981 2345"}},
	{"phone", "+14155550100", []string{"+1 (415) 555-0100"}},
	{"contact", "li@example.com", []string{" LI＠example.com"}},
	{"contact", "+8613800138000", []string{"138 0013 8000"}},
	{"username", "li.wei", []string{" Li.Wei ", "ＬＩ．ＷＥＩ"}},
}

func TestEverySpellingCleansToOneForm(t *testing.T) {
	for _, test := range spellings {
		for _, typed := range append(test.typed, test.clean) {
			if got, err := cleaners[test.cleaner](typed); got != test.clean || err != nil {
				t.Errorf("%s %q: got %q, %v; want %q", test.cleaner, typed, got, err, test.clean)
			}
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for _, test := range [][3]string{
		{"type", "licence", "must be passport"},
		{"passport", "", "5 to 20"},
		{"passport", "E1*****89", "only the letters"},
		{"passport", "Е12345678", "only the letters"}, // A Cyrillic letter.
		{"passport", "1.10105E+17", "only the letters"},
		{"resident", "110105194912310021", "checksum"},
		{"resident", "110105491231002", "17 digits"},
		{"resident", "000000000000000001", "date of birth"},
		{"name", " 123 ", "as it is written"},
		{"name", "Li\x00", "cannot be printed"},
		{"name", strings.Repeat("李", 101), "at most 100"},
		{"email", "li@example", "looks like"},
		{"email", "li@example.com\r\nBcc: x@example.com", "looks like"},
		{"email", "a@example.com, b@example.com", "looks like"},
		{"phone", "020 7946 0000", "country code"},
		{"phone", "1 (415) 555-0100", "country code"},
		{"phone", "+1 415 555 010", "too few or too many"},
		{"phone", "+33 6 12 34 56 789", "too few or too many"},
		{"phone", "+999 1234 5678", "country code"},
		{"phone", "+86 138", "7 to 15"},
		{"username", "13800138000", "starts with a letter"},
		{"username", "li@example.com", "Latin letters"},
	} {
		if got, err := cleaners[test[0]](test[1]); err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("%s %q: got %q, %v; want an error with %q", test[0], test[1], got, err, test[2])
		}
	}
}

func TestChecksumCatchesEveryMistypedDigit(t *testing.T) {
	const id = "11010519491231002X"
	for i := range len(id) {
		for digit := byte('0'); digit <= '9'; digit++ {
			if _, err := resident(id[:i] + string(digit) + id[i+1:]); (err == nil) != (digit == id[i]) {
				t.Errorf("%c at %d: %v", digit, i, err)
			}
		}
	}
}

func TestMasks(t *testing.T) {
	for _, test := range [][2]string{
		{MaskName("Li Wei"), "L* Wei"}, {MaskName("Ana María Ruiz"), "A** M**** Ruiz"}, {MaskName("李伟"), "李*"},
		{MaskName("张三丰"), "张*丰"},
		{MaskNumber("E12345689"), "E1*****89"}, {MaskNumber("AB123"), "A***3"}, {MaskNumber(""), ""},
		{MaskContact("li@example.com"), "l*@example.com"}, {MaskContact("l@example.com"), "*@example.com"},
		{MaskContact("+8613800138000"), "+86*******8000"}, {MaskContact(""), ""},
	} {
		if test[0] != test[1] {
			t.Errorf("got %q, want %q", test[0], test[1])
		}
	}
}

func FuzzCleaningTwiceChangesNothing(f *testing.F) {
	for _, test := range spellings {
		for _, typed := range test.typed {
			f.Add(typed)
		}
	}
	f.Fuzz(func(t *testing.T, typed string) {
		for name, clean := range cleaners {
			once, err := clean(typed)
			if err != nil {
				continue
			}
			if twice, err := clean(once); twice != once || err != nil || strings.ContainsAny(once, "\r\n\x00") {
				t.Errorf("%s %q: %q, then %q, %v", name, typed, once, twice, err)
			}
		}
	})
}
