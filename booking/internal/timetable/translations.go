package timetable

import (
	"cmp"
	"maps"
	"slices"

	"golang.org/x/text/language"
)

func (f *feed) readTranslations() error {
	byName := map[string][]*stop{}
	for _, s := range f.stops {
		byName[s.own.Name] = append(byName[s.own.Name], s)
	}
	columns := []string{"table_name", "field_name", "language", "translation"}
	err := f.read(table{name: "translations.txt", need: dispensable, columns: columns, each: func(r *row) {
		tag, name := r.text("language"), r.text("translation")
		if r.text("table_name") != "stops" || r.text("field_name") != "stop_name" || name == "" {
			return
		}
		named, byID := byName[r.text("field_value")], f.stops[r.text("record_id")]
		if byID != nil {
			named = []*stop{byID}
		}
		for _, s := range named {
			if byID != nil || s.own.Names[tag] == "" { // A translation by id outranks one by value.
				s.own.Names[tag] = name
			}
			s.own.spelling = append(s.own.spelling, Fold(name))
		}
	}})
	for _, s := range f.stops {
		addPlainTags(s.own.Names)
	}
	return err
}

// TranslatedName returns the feed's name for a station in the first language of an Accept-Language header.
// It returns the name as sold if the feed has no such name, or no longer has the station.
func (t *Timetable) TranslatedName(stationID, sold, languages string) string {
	station, found := t.Station(stationID)
	tags, _, _ := language.ParseAcceptLanguage(languages)
	if !found || len(tags) == 0 {
		return sold
	}
	return cmp.Or(station.Names[plainTag(tags[0].String())], sold)
}

// addPlainTags lets a name tagged fr-CA be found as fr, and one tagged zh-CN as zh-Hans, unless the feed has those too.
func addPlainTags(names map[string]string) {
	for _, given := range slices.Sorted(maps.Keys(names)) {
		if plain := plainTag(given); plain != "" && names[plain] == "" {
			names[plain] = names[given]
		}
	}
}

// plainTag drops the region, and keeps the script for Chinese or where it is not the language's usual one.
func plainTag(given string) string {
	tag, err := language.Parse(given)
	if err != nil || tag.IsRoot() {
		return ""
	}
	base, _ := tag.Base()
	script, _ := tag.Script()
	usual, _ := language.Make(base.String()).Script()
	if script != usual || base.String() == "zh" {
		return base.String() + "-" + script.String()
	}
	return base.String()
}
