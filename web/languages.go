package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/stanchion/stanchion/internal/brand"
)

// maxAcceptLanguageBytes is how much of the header is read. Browsers send a few dozen bytes.
const maxAcceptLanguageBytes = 200

// translation is every phrase in one language. What its file leaves out is in English.
type translation struct {
	tag     language.Tag
	phrases map[string]string
	// encoded is the phrases that the page's script may need, as JSON.
	encoded json.RawMessage
}

// languages holds the translations, English first.
type languages struct {
	all     []*translation
	matcher language.Matcher
}

// Languages returns the tags of the languages that the pages come in.
func (p *Pages) Languages() []string {
	var tags []string
	for _, words := range p.languages.all {
		tags = append(tags, words.tag.String())
	}
	return tags
}

func loadLanguages(folder string) (*languages, error) {
	l := &languages{}
	for _, name := range []string{"en", "zh-Hans"} {
		words := &translation{tag: language.MustParse(name)}
		if err := json.Unmarshal([]byte(builtIn("translations/"+name+".json")), &words.phrases); err != nil {
			return nil, err
		}
		l.all = append(l.all, words)
	}
	if folder != "" {
		if err := l.addFolder(folder); err != nil {
			return nil, err
		}
	}
	var tags []language.Tag
	for _, words := range l.all {
		phrases := maps.Clone(l.all[0].phrases)
		maps.Copy(phrases, standIns(words.phrases))
		maps.Copy(phrases, words.phrases)
		words.phrases = phrases
		words.encoded, _ = json.Marshal(words.only(isForScript)) // Strings always encode.
		tags = append(tags, words.tag)
	}
	l.matcher = language.NewMatcher(tags)
	return l, nil
}

// standIns returns what a translation can say for the cases of a state, should it lack their own phrases.
func standIns(phrases map[string]string) map[string]string {
	found := map[string]string{}
	for state, broad := range broader {
		found[state+".title"], found[state+".text"] = phrases[broad+".title"], phrases[broad+".text"]
	}
	found["sold_out.title"] = phrases["all_sold_out"]
	maps.DeleteFunc(found, func(_, phrase string) bool { return phrase == "" })
	return found
}

func isForTimer(key string) bool { return strings.HasPrefix(key, "timer.") }

func isForScript(key string) bool {
	state, _, _ := strings.Cut(key, ".")
	return !isForTimer(key) && !slices.Contains(interruptions, State(state))
}

func (t *translation) only(wanted func(key string) bool) map[string]string {
	phrases := maps.Clone(t.phrases)
	maps.DeleteFunc(phrases, func(key, _ string) bool { return !wanted(key) })
	return phrases
}

// timerPhrases returns the phrases of timer.js as JSON, by language.
func (l *languages) timerPhrases() string {
	all := map[string]map[string]string{}
	for _, words := range l.all {
		all[words.tag.String()] = words.only(func(key string) bool { return isForTimer(key) || key == "direction" })
	}
	encoded, _ := json.Marshal(all) // Strings always encode.
	return string(encoded)
}

func (l *languages) addFolder(folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool {
		return strings.HasPrefix(entry.Name(), ".") || !strings.EqualFold(filepath.Ext(entry.Name()), ".json")
	})
	if len(entries) == 0 {
		return fmt.Errorf("%s has no file such as fr.json", folder)
	}
	// The shortest names first, so that pt-BR can start from pt.
	slices.SortStableFunc(entries, func(a, b os.DirEntry) int { return len(a.Name()) - len(b.Name()) })
	english := maps.Clone(l.all[0].phrases)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		tag, err := language.Parse(strings.TrimSuffix(entry.Name(), filepath.Ext(path)))
		if err != nil {
			return fmt.Errorf("%s: name the file after its language, such as fr.json or pt-BR.json", path)
		}
		text, err := brand.ReadText(path)
		if err != nil {
			return err
		}
		phrases, err := parsePhrases(text, english)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		l.add(tag, phrases)
	}
	return nil
}

// add lays phrases over the language's translation. A regional one such as zh-CN starts from its language's.
func (l *languages) add(tag language.Tag, phrases map[string]string) {
	words := &translation{tag: tag, phrases: map[string]string{}}
	for _, known := range l.all {
		if sameLanguage(known.tag, tag) {
			maps.Copy(known.phrases, phrases)
			return
		}
		if language.Comprehends(tag, known.tag) >= language.High && len(words.phrases) == 0 {
			maps.Copy(words.phrases, known.phrases)
		}
	}
	maps.Copy(words.phrases, phrases)
	l.all = append(l.all, words)
}

// sameLanguage reports whether two tags differ at most in naming their usual script, as zh and zh-Hans do.
func sameLanguage(a, b language.Tag) bool {
	spell := func(tag language.Tag) string {
		base, _, region := tag.Raw()
		script, _ := tag.Script()
		return fmt.Sprint(base, script, region)
	}
	return spell(a) == spell(b)
}

var placeholder = regexp.MustCompile(`\{\w+\}`)

// parsePhrases reads a translation file. Keys must be those of english, or start with "custom.".
func parsePhrases(text string, english map[string]string) (map[string]string, error) {
	var values map[string]any
	err := json.Unmarshal([]byte(text), &values)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w", 1+strings.Count(text[:syntax.Offset], "\n"), err)
	} else if err != nil || values == nil {
		return nil, errors.New(`write one JSON object, such as {"leave": "Quitter la file"}`)
	}
	phrases := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		original, known := english[key]
		if !known && !strings.HasPrefix(key, "custom.") {
			return nil, fmt.Errorf("%q is not a phrase of the page; start the keys of your own with \"custom.\"", key)
		}
		phrase, isText := values[key].(string)
		if !isText {
			return nil, fmt.Errorf("%q must be text in quotes", key)
		}
		for _, name := range placeholder.FindAllString(phrase, -1) {
			if known && !strings.Contains(original, name) {
				return nil, fmt.Errorf("%q cannot use %s; in English it is %q", key, name, original)
			}
		}
		if strings.TrimSpace(phrase) != "" { // Translation tools write what is not yet translated as "".
			phrases[key] = phrase
		}
	}
	return phrases, nil
}

func (l *languages) choose(acceptLanguage string) *translation {
	if len(acceptLanguage) > maxAcceptLanguageBytes {
		acceptLanguage = acceptLanguage[:max(0, strings.LastIndexByte(acceptLanguage[:maxAcceptLanguageBytes], ','))]
	}
	_, index := language.MatchStrings(l.matcher, acceptLanguage)
	return l.all[index]
}

// fill returns a phrase with its placeholders replaced. pairs are names and values in turn.
func (t *translation) fill(key string, pairs ...string) string {
	phrase := t.phrases[key]
	for pair := range slices.Chunk(pairs, 2) {
		phrase = strings.ReplaceAll(phrase, "{"+pair[0]+"}", pair[1])
	}
	return phrase
}

func (t *translation) number(n int64) string { return message.NewPrinter(t.tag).Sprint(n) }
