package apisim

import (
	"fmt"
	"net/http"
	"strings"
)

func (s *Sim) serveIAM() {
	const accounts = "/iam/v1/projects/{project}/serviceAccounts"
	s.handle("POST "+accounts, func(r *http.Request, request object) (object, int) {
		project := r.PathValue("project")
		email := fmt.Sprintf("%s@%s.iam.gserviceaccount.com", request["accountId"], project)
		if s.accounts[email] != nil {
			return nil, http.StatusConflict
		}
		given, _ := request["serviceAccount"].(object)
		s.accounts[email] = patch(object{
			"name": "projects/" + project + "/serviceAccounts/" + email, "projectId": project, "email": email,
			"uniqueId": "10000000000000000000" + s.next(),
		}, given)
		return found(s.accounts[email])
	})
	s.handle(accounts+"/{account}", func(r *http.Request, request object) (object, int) {
		email, verb, _ := strings.Cut(r.PathValue("account"), ":")
		account := s.accounts[email]
		switch given, _ := request["serviceAccount"].(object); {
		case account == nil:
		case r.Method == http.MethodDelete:
			delete(s.accounts, email)
		case r.Method == http.MethodPatch:
			for name := range strings.SplitSeq(strings.ReplaceAll(fmt.Sprint(request["updateMask"]), "display_name", "displayName"), ",") {
				patch(account, object{name: given[name]})
			}
		case verb == "disable" || verb == "enable":
			account["disabled"] = verb == "disable"
		}
		return found(account)
	})
	s.handle("POST /cloudresourcemanager/v1/projects/{call}", func(r *http.Request, request object) (object, int) {
		project, verb, _ := strings.Cut(r.PathValue("call"), ":")
		if s.policies[project] == nil {
			s.policies[project] = object{"version": 1, "etag": "ACAB"}
		}
		switch given, _ := request["policy"].(object); {
		case verb == "getIamPolicy":
		case verb != "setIamPolicy" || given == nil:
			return nil, http.StatusBadRequest
		case given["etag"] != nil && given["etag"] != s.policies[project]["etag"]:
			return nil, http.StatusConflict
		default:
			s.policies[project] = patch(given, object{"etag": fmt.Sprintf("%08s", s.next())})
		}
		return found(s.policies[project])
	})
}
