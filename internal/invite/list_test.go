package invite

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func savedLists() map[string]string {
	encoder := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	utf16, _ := encoder.String("name\tdocument\r\n李\tE12345678\r\nZoë\t0012345\r\n")
	return map[string]string{
		"clean":        "name,document\n李,E12345678\nZoë,0012345\n",
		"Windows":      "\ufeffname,document\r\n李,E12345678\r\nZoë,0012345",
		"old Mac":      "name,document\r李,E12345678\rZoë,0012345\r",
		"Unicode text": utf16,
		"semicolons":   "sep=;\nname;Passport No.\nLi, Wei;e1234 5678\nZoë;'0012345\n",
		"title": "Members of \"Rail Club\",,\n,,\n DOCUMENT ,name,\n" +
			"E12345678,李,\n,,\n\"=\"\"0012345\"\"\",Zoë,\n",
		"one column": "证件号码\nＥ12345678\n\n0012345\n",
		"two pages":  "name,document\n李,E12345678\nname,document\nZoë,0012345\n",
	}
}

func TestListsAsSpreadsheetsSaveThem(t *testing.T) {
	want := []string{Identity(key, Document, "E12345678"), Identity(key, Document, "0012345")}
	for name, text := range savedLists() {
		list, err := ReadList(strings.NewReader(text), ListConfig{Key: key})
		var got []string
		for _, person := range list.People {
			got = append(got, person.Identity)
		}
		if err != nil || list.Kind != Document || !slices.Equal(got, want) {
			t.Errorf("%s: got %+v, %v", name, list, err)
		}
	}
}

func TestColumnOrKindSettlesWhichColumnCounts(t *testing.T) {
	for config, want := range map[ListConfig]string{
		{Key: key, Kind: Email}:                         Identity(key, Email, "li@example.com"),
		{Key: key, Column: "id"}:                        Identity(key, ID, "7"),
		{Key: key, Column: "staff no"}:                  Identity(key, ID, "s12345"),
		{Key: key, Column: "Staff no.", Kind: Document}: Identity(key, Document, "S12345"),
	} {
		list, err := ReadList(strings.NewReader("ID,E-mail,Staff no.\n7,li@example.com,s12345\n"), config)
		if err != nil || list.People[0].Identity != want {
			t.Errorf("%+v: got %+v, %v", config, list, err)
		}
	}
}

func TestAmbiguousListsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "is empty",
		"E12345678\n":                        "no column is headed",
		"document\n":                         "no people",
		"id,email\n1,a@example.com\n":        "--column",
		"name,document\nLi,\n":               `line 2, document "": the cell is empty`,
		"document\nE12345678\n1.10105E+17\n": `line 3, document "1.10105E+17": a spreadsheet`,
		"document\n110105194912310000\n":     "format the column as text",
		"id\n1234.0\n":                       "format the column as text",
		"email\nli@\n":                       "line 2",
		"name,id\nLi, Wei,7\n":               "line 2 has 3 cells",
		"name,id\n\"Li,7\nWu,8\n":            "line 2",
		"name,id\nZo\xeb,7\n":                "CSV UTF-8",
	} {
		_, err := ReadList(strings.NewReader(text), ListConfig{Key: key})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzReadList(f *testing.F) {
	for _, text := range savedLists() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		list, _ := ReadList(strings.NewReader(text), ListConfig{Key: key})
		for _, person := range list.People {
			if CheckIdentity(person.Identity) != nil || len(person.Cells) != len(list.Header) {
				t.Fatalf("got %+v under %q", person, list.Header)
			}
		}
	})
}
