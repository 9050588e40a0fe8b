package verb

import (
	"reflect"
	"slices"
)

// PageMember is the member in which a tool's reply links to its page in the console.
const PageMember = "console_url"

// Subjects pairs each member that names something with the console's pages for
// such things. A reply is about the first of them that it has, unless a member is tagged `about:"true"`.
var Subjects = []struct{ Member, Pages string }{
	{"approval_id", "approvals"}, {"order_id", "orders"}, {"deployment_id", "deployments"}, {"fact_id", "facts"},
	{"document_id", "documents"}, {"run_id", "runs"}, {"strategy_id", "strategies"}, {"skill_id", "skills"}, {"dataset_id", "datasets"},
}

// subject is where a verb's output holds one of Subjects.
type subject struct {
	pages string
	index []int
}

func subjectsOf(output *shape) (found []subject) {
	for _, s := range Subjects {
		for _, f := range output.fields {
			switch {
			case f.name != s.Member:
			case f.about:
				found = slices.Insert(found, 0, subject{s.Pages, f.index})
			default:
				found = append(found, subject{s.Pages, f.index})
			}
		}
	}
	return found
}

// Subject returns the path, within a workspace, of the page about a handler's output, or nil.
func (v *Verb) Subject(out any) []string {
	value := reflect.Indirect(reflect.ValueOf(out))
	if value.Kind() != reflect.Struct || value.Type() != v.Out && reflect.PointerTo(value.Type()) != v.Out {
		return nil
	}
	for _, s := range v.subjects() {
		member, err := value.FieldByIndexErr(s.index)
		if err != nil {
			continue // It is inside a part that this reply lacks.
		}
		if id := reflect.Indirect(member); id.Kind() == reflect.String && id.Len() > 0 {
			return []string{s.pages, id.String()}
		}
	}
	return nil
}
