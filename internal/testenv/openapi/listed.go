package openapi

import (
	"fmt"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// checkListed finds a member of value that none of the schemas lists.
// An object whose schemas list no properties, or set additionalProperties, may hold anything.
func checkListed(schemas []*jsonschema.Schema, value any, path string) error {
	schemas = withBranches(schemas)
	switch value := value.(type) {
	case []any:
		items := collect(schemas, func(s *jsonschema.Schema) *jsonschema.Schema { return s.Items2020 })
		for i, item := range value {
			if err := checkListed(items, item, fmt.Sprint(path, "/", i)); err != nil {
				return err
			}
		}
	case map[string]any:
		closed := slices.ContainsFunc(schemas, func(s *jsonschema.Schema) bool { return len(s.Properties) > 0 }) &&
			!slices.ContainsFunc(schemas, func(s *jsonschema.Schema) bool { return s.AdditionalProperties != nil })
		for name, member := range value {
			listed := collect(schemas, func(s *jsonschema.Schema) *jsonschema.Schema { return s.Properties[name] })
			if closed && len(listed) == 0 {
				return fmt.Errorf("the member %s/%s is not listed", path, name)
			}
			if err := checkListed(listed, member, path+"/"+name); err != nil {
				return err
			}
		}
	}
	return nil
}

// withBranches adds every schema that may apply to the same value.
func withBranches(schemas []*jsonschema.Schema) []*jsonschema.Schema {
	var all []*jsonschema.Schema
	for _, s := range schemas {
		if s != nil {
			all = append(all, s)
			branches := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, []*jsonschema.Schema{s.Ref, s.Then, s.Else})
			all = append(all, withBranches(branches)...)
		}
	}
	return all
}

func collect(schemas []*jsonschema.Schema, pick func(*jsonschema.Schema) *jsonschema.Schema) []*jsonschema.Schema {
	var picked []*jsonschema.Schema
	for _, s := range schemas {
		if child := pick(s); child != nil {
			picked = append(picked, child)
		}
	}
	return picked
}
