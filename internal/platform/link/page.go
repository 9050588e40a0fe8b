package link

import "net/url"

// Page returns the address of a console page of a workspace, such as ("runs", id).
func Page(origin, workspace string, path ...string) string {
	address := origin + "/w/" + url.PathEscape(workspace)
	for _, segment := range path {
		address += "/" + url.PathEscape(segment)
	}
	return address
}
