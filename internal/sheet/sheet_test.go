package sheet

import (
	"strings"
	"testing"
)

func TestFormulasStayText(t *testing.T) {
	var got strings.Builder
	err := Write(&got, [][]string{{"=1+1", "\t@SUM(A1)", "+86", "-x"}, {"12", "a,b", "", "李"}})
	if want := "\ufeff'=1+1,'\t@SUM(A1),'+86,'-x\n12,\"a,b\",,李\n"; got.String() != want || err != nil {
		t.Errorf("got %q, %v", got.String(), err)
	}
}
