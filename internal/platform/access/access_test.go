package access

import (
	"reflect"
	"testing"
)

func TestOnlyAServiceKeyIsGivenTrade(t *testing.T) {
	for _, c := range []struct {
		caller Caller
		want   bool
	}{
		{Caller{Role: Viewer, Trade: true}, false}, {Caller{Role: Service}, false}, {Caller{Role: Service, Trade: true}, true},
		{Caller{Role: Analyst}, true}, {Caller{Trade: true}, false},
	} {
		if c.caller.Can(Trade) != c.want {
			t.Errorf("%+v: Can(Trade) = %v", c.caller, !c.want)
		}
	}
}

func TestAnOwnerNamesItsCallerAndAuthorisesNothing(t *testing.T) {
	caller := &Caller{Org: "acme", KeyID: "key_1", Principals: []string{"group:a b", "user:c"}}
	if got := OwnedBy("acme", caller.Owner()); !reflect.DeepEqual(got, caller) || got.Can(Read) {
		t.Errorf("%+v", got)
	}
}

func TestKeysAreRemovedFromText(t *testing.T) {
	if got := string(WithoutKeys([]byte(`use "assay_sk_abc234" now`))); got != `use "[redacted]" now` {
		t.Error(got)
	}
}
