package e2e

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// goNames lists what another module can use, with its type: exported names, and their fields and methods.
func goNames(t *testing.T, _ []string) (names []string) {
	load := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		file, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path).Output()
		if err != nil {
			return nil, err
		}
		return os.Open(strings.TrimSpace(string(file)))
	})
	private := regexp.MustCompile(`/(internal|cmd|examples|bench|e2e)(/|$)`)
	for _, listed := range listPackages(t, "./...") {
		if private.MatchString(listed.ImportPath) {
			continue
		}
		loaded, err := load.Import(listed.ImportPath)
		if err != nil {
			t.Fatal(err)
		}
		folder := strings.TrimPrefix(listed.ImportPath, modulePath+"/")
		for _, name := range loaded.Scope().Names() {
			if token.IsExported(name) {
				names = append(names, describeObject(folder+"."+name, loaded.Scope().Lookup(name))...)
			}
		}
	}
	// No other module can call this one, since it cannot name its types.
	return slices.DeleteFunc(names, func(name string) bool {
		return strings.HasPrefix(name, "gateway.Config.Rehearse ")
	})
}

func describeObject(name string, object types.Object) []string {
	if _, isType := object.(*types.TypeName); !isType {
		return []string{name + " " + describeType(object.Type())}
	}
	var lines []string
	receiver := types.Type(types.NewPointer(object.Type()))
	switch underlying := object.Type().Underlying().(type) {
	case *types.Struct:
		lines = append(describeFields(name, underlying), name+" struct")
	case *types.Interface:
		lines, receiver = []string{name + " interface"}, underlying
	default:
		lines = []string{name + " " + describeType(underlying)}
	}
	for method := range types.NewMethodSet(receiver).Methods() {
		if method.Obj().Exported() {
			lines = append(lines, name+"."+method.Obj().Name()+" "+describeType(method.Type()))
		}
	}
	return lines
}

// describeFields names a field of an embedded struct by its whole path, as a composite literal must.
func describeFields(name string, fields *types.Struct) (lines []string) {
	for field := range fields.Fields() {
		path := name + "." + field.Name()
		if field.Exported() {
			lines = append(lines, path+" "+describeType(field.Type()))
		}
		if embedded, ok := field.Type().Underlying().(*types.Struct); ok && field.Embedded() {
			lines = append(lines, describeFields(path, embedded)...)
		}
	}
	return lines
}

var parameterName = regexp.MustCompile(`(\(|, )\w+ ([^,)])`)

// describeType leaves out what may change freely: the names of parameters, and which of our packages declares a type.
func describeType(described types.Type) string {
	text := types.TypeString(described, func(declarer *types.Package) string {
		if _, ours := topFolder(declarer.Path()); ours {
			return ""
		}
		return declarer.Name()
	})
	text = parameterName.ReplaceAllString(text, "$1$2")
	return regexp.MustCompile(`\) \(([^,()]+)\)`).ReplaceAllString(text, ") $1") // One result, which had a name.
}
