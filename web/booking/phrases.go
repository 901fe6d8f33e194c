package bookingpages

import (
	"encoding/json"
	"sync"

	"golang.org/x/text/language"
)

var (
	tags    = []language.Tag{language.English, language.SimplifiedChinese}
	matcher = language.NewMatcher(tags)

	translations = sync.OnceValue(func() []map[string]string {
		all := make([]map[string]string, len(tags))
		for i, tag := range tags {
			must(0, json.Unmarshal(must(files.ReadFile("translations/"+tag.String()+".json")), &all[i]))
		}
		return all
	})
)

// Phrases returns what the pages say in the language that best fits an Accept-Language header, so that a printed
// ticket can use the same words. The caller must not change it.
func Phrases(acceptLanguage string) map[string]string {
	_, best := language.MatchStrings(matcher, acceptLanguage)
	return translations()[best]
}
