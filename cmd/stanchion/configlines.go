package main

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// keyLines finds the line of every key, table and list item of a valid document.
func keyLines(text []byte) map[string]int {
	var parser unstable.Parser
	parser.Reset(text)
	lines, counts := map[string]int{}, map[string]int{}
	line, counted := 1, uint32(0)
	note := func(key string, at unstable.Range) {
		if at.Offset > counted {
			line, counted = line+bytes.Count(text[counted:at.Offset], []byte("\n")), at.Offset
		}
		if lines[key] == 0 {
			lines[key] = line
		}
	}
	descend := func(key string, node *unstable.Node) string {
		for part := node.Key(); part.Next(); {
			key = strings.TrimPrefix(key+"."+string(part.Node().Data), ".")
			note(key, part.Node().Raw)
			if node.Kind == unstable.ArrayTable && part.IsLast() {
				counts[key]++
			}
			if counts[key] > 0 {
				key += "." + strconv.Itoa(counts[key]-1)
				note(key, part.Node().Raw)
			}
		}
		return key
	}
	var visit func(key string, node *unstable.Node)
	visit = func(key string, node *unstable.Node) {
		if node.Kind == unstable.KeyValue {
			visit(descend(key, node), node.Value())
			return
		}
		note(key, node.Raw)
		for i, child := 0, node.Children(); child.Next(); i++ {
			if node.Kind == unstable.Array {
				visit(key+"."+strconv.Itoa(i), child.Node())
			} else {
				visit(key, child.Node())
			}
		}
	}
	for table := ""; parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			visit(table, node)
		} else {
			table = descend("", node)
		}
	}
	return lines
}
