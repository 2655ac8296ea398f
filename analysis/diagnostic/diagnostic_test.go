package diagnostic

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"testing"
)

func TestConstructors(t *testing.T) {
	for _, test := range []struct {
		name             string
		actual, expected Diagnostic
	}{
		{"about the data", New("%d rows", 3), Diagnostic{Message: "3 rows"}},
		{"about an option", ForOption(CV, "must be at least %d", 2), Diagnostic{Option: CV, Message: "must be at least 2"}},
		{
			"fixes in call order",
			New("message").WithFix(Group, "none", "keeps the official split").WithFix(MaxRows, "", ""),
			Diagnostic{Message: "message", Fixes: []Fix{{Option: Group, Value: "none", Effect: "keeps the official split"}, {Option: MaxRows}}},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			if !reflect.DeepEqual(test.actual, test.expected) {
				t.Errorf("actual %#v, expected %#v", test.actual, test.expected)
			}
		})
	}
}

func TestWrappedDiagnosticExposesOptionAndCause(t *testing.T) {
	err := fmt.Errorf("data.csv: %w", ForOption(K, "is too large").WithFix(MaxK, "5", "").WithCause(io.EOF))
	if actual, expected := err.Error(), "data.csv: is too large"; actual != expected {
		t.Errorf("message %q, expected %q", actual, expected)
	}
	if actual, found := errors.AsType[Diagnostic](err); !found || actual.Option != K {
		t.Errorf("extracted %#v, expected option %q", actual, K)
	}
	if !errors.Is(err, io.EOF) || errors.Is(New("no cause"), io.EOF) {
		t.Error("errors.Is must match io.EOF exactly when it is the cause")
	}
}

func TestWithFixDoesNotAliasReceiver(t *testing.T) {
	base := Diagnostic{Fixes: make([]Fix, 0, 2)}
	first := base.WithFix(K, "", "")
	second := base.WithFix(CV, "", "")
	if !slices.Equal(first.Fixes, []Fix{{Option: K}}) || !slices.Equal(second.Fixes, []Fix{{Option: CV}}) {
		t.Errorf("fixes %+v and %+v, expected one for K and one for CV", first.Fixes, second.Fixes)
	}
}

func TestListDeduplicatesByOptionAndMessage(t *testing.T) {
	var actual List
	actual.Add(New("b"), New("a"), ForOption(K, "a"), New("b").WithFix(CV, "", ""))
	actual.Addf("%s", "a")
	expected := List{{Message: "b"}, {Message: "a"}, {Option: K, Message: "a"}}
	if !reflect.DeepEqual(actual, expected) {
		t.Errorf("actual %#v, expected %#v", actual, expected)
	}
}

func TestListAddDoesNotAliasCopies(t *testing.T) {
	original := make(List, 0, 2)
	snapshot := original
	original.Addf("original")
	snapshot.Addf("snapshot")
	if original[0].Message != "original" || snapshot[0].Message != "snapshot" {
		t.Errorf("lists %v and %v share an element", original, snapshot)
	}
}
