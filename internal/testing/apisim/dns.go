package apisim

import (
	"cmp"
	"fmt"
	"net/http"
)

type recordKey struct{ project, zone, name, kind string }

func recordAt(r *http.Request, name, kind any) recordKey {
	return recordKey{r.PathValue("project"), r.PathValue("zone"), fmt.Sprint(name), fmt.Sprint(kind)}
}

func (s *Sim) serveDNS() {
	const zone = "/dns/v1/projects/{project}/managedZones/{zone}"
	done := func(id string) (object, int) { return found(object{"kind": "dns#change", "id": id, "status": "done"}) }
	s.handle("GET "+zone+"/changes/{id}", func(r *http.Request, _ object) (object, int) { return done(r.PathValue("id")) })
	s.handle("POST "+zone+"/changes", func(r *http.Request, change object) (object, int) {
		for _, record := range objectsIn(change["deletions"]) {
			delete(s.records, recordAt(r, record["name"], record["type"]))
		}
		for _, record := range objectsIn(change["additions"]) {
			key := recordAt(r, record["name"], record["type"])
			if s.records[key] != nil {
				return nil, http.StatusConflict
			}
			s.records[key] = patch(object{"kind": "dns#resourceRecordSet"}, record)
		}
		return done(s.next())
	})
	s.handle("GET "+zone+"/rrsets", func(r *http.Request, _ object) (object, int) {
		records, query := []object{}, r.URL.Query()
		for key, record := range s.records {
			if key == recordAt(r, cmp.Or(query.Get("name"), key.name), cmp.Or(query.Get("type"), key.kind)) {
				records = append(records, record)
			}
		}
		return found(object{"kind": "dns#resourceRecordSetsListResponse", "rrsets": records})
	})
	s.handle(zone+"/rrsets/{name}/{type}", func(r *http.Request, changes object) (object, int) {
		key := recordAt(r, r.PathValue("name"), r.PathValue("type"))
		record := s.records[key]
		if r.Method == http.MethodDelete {
			delete(s.records, key)
		} else if r.Method == http.MethodPatch && record != nil {
			patch(record, changes)
		}
		return found(record)
	})
}
