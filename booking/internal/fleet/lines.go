package fleet

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// expected says what each key takes, for the errors of the decoder, which speak of Go's types.
var expected = map[string]string{
	"currency":     `a code in quotes, such as "CNY"`,
	"round_to":     "a whole number of minor units (100 for 1.00)",
	"per_km":       "a whole number of minor units (46 for 0.46)",
	"minimum":      "a whole number of minor units",
	"fare_percent": "a whole number",
	"levels":       `a list such as ["lower", "upper"]`,
	"trains":       "written [[trains]]",
	"numbers":      `a list of patterns in quotes, such as ["G*", "61"]`,
	"modes":        `a list such as ["bus"]`,
	"standing":     "a whole number",
	"cars":         `a list such as [{ class = "second", count = 9, rows = 18, layout = "ABC DF" }]`,
	"class":        "a name in quotes",
	"number":       "a whole number",
	"count":        "a whole number",
	"rows":         "a whole number",
	"layout":       `letters in quotes, such as "ABC DF"`,

	"fares":            `a file's name in quotes, such as "fares.csv"`,
	"steps":            "a list such as [{ sold = 50, percent = 120 }]",
	"sold":             "a whole number, without a % sign",
	"percent":          "a whole number, without a % sign",
	"passengers":       "written [passengers.NAME]",
	"discount_percent": "a whole number, without a % sign",
	"min_age":          "a whole number of years",
	"max_age":          "a whole number of years",
	"accompanied":      "true or false",
}

const knownKeys = "currency, round_to and fares go at the top; " +
	"a class has per_km, minimum, fare_percent, levels and steps; a step has sold and percent; " +
	"a passenger type has discount_percent, min_age, max_age and accompanied; " +
	"a train has numbers, modes, cars, standing and fares; a car has class, number, count, rows and layout"

// explain gives a decoder's error its line and a remedy.
func explain(err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("line %d: unknown key %.60q; %s", line, strings.Join(unknown.Errors[0].Key(), "."), knownKeys)
	}
	wrong, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return err
	}
	line, _ := wrong.Position()
	if key := wrong.Key(); len(key) > 0 && strings.Contains(err.Error(), "cannot") {
		if last := strings.ToLower(key[len(key)-1]); expected[last] != "" {
			return fmt.Errorf("line %d: %s must be %s", line, last, expected[last])
		}
	}
	return fmt.Errorf("line %d: %s", line, strings.TrimPrefix(err.Error(), "toml: "))
}

// lineOf finds the line of a fault's path in a valid document or, for a key that is absent, of the table that lacks it.
func lineOf(text []byte, path string) int {
	l := locator{wanted: strings.ToLower(path) + ".", line: 1, counts: map[string]int{}}
	l.parser.Reset(text)
	table := ""
	for l.parser.NextExpression() {
		if node := l.parser.Expression(); node.Kind == unstable.KeyValue {
			l.keyValue(table, node)
		} else {
			table = l.key("", node)
		}
	}
	return l.line
}

// locator walks a document, and keeps the line of the longest path that the wanted one starts with.
type locator struct {
	parser        unstable.Parser
	wanted        string
	line, matched int
	counts        map[string]int // tables so far in each array of tables
}

func (l *locator) key(path string, node *unstable.Node) string {
	for parts := node.Key(); parts.Next(); {
		path += strings.ToLower(string(parts.Node().Data)) + "."
		if node.Kind == unstable.ArrayTable && parts.IsLast() {
			l.counts[path]++
		}
		if count := l.counts[path]; count > 0 {
			path += fmt.Sprint(count-1, ".")
		}
		l.note(path, parts.Node())
	}
	return path
}

func (l *locator) keyValue(path string, node *unstable.Node) {
	l.value(l.key(path, node), node.Value())
}

func (l *locator) value(path string, node *unstable.Node) {
	for i, children := 0, node.Children(); children.Next(); i++ {
		if node.Kind == unstable.InlineTable {
			l.note(path, node)
			l.keyValue(path, children.Node())
		} else {
			l.value(fmt.Sprint(path, i, "."), children.Node())
		}
	}
}

func (l *locator) note(path string, node *unstable.Node) {
	if len(path) > l.matched && strings.HasPrefix(l.wanted, path) {
		l.line, l.matched = l.parser.Shape(node.Raw).Start.Line, len(path)
	}
}
