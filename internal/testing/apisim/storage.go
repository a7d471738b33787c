package apisim

import (
	"fmt"
	"net/http"
	"strings"
	"time"
)

func (s *Sim) serveStorage() {
	touch := func(bucket object) (object, int) {
		bucket["metageneration"], bucket["updated"] = s.next(), time.Now().UTC().Format(time.RFC3339Nano)
		bucket["etag"] = bucket["metageneration"]
		return found(bucket)
	}
	s.handle("POST /storage/v1/b", func(_ *http.Request, given object) (object, int) {
		name := fmt.Sprint(given["name"])
		if s.buckets[name] != nil {
			return nil, http.StatusConflict
		}
		bucket := patch(object{
			"kind": "storage#bucket", "id": name, "selfLink": "https://www.googleapis.com/storage/v1/b/" + name,
			"projectNumber": "123456789012", "location": "US", "storageClass": "STANDARD", "timeCreated": time.Now().UTC().Format(time.RFC3339),
			"softDeletePolicy": object{"retentionDurationSeconds": "604800", "effectiveTime": "2024-03-01T08:00:00Z"},
			"iamConfiguration": object{"publicAccessPrevention": "inherited", "uniformBucketLevelAccess": object{"enabled": false}},
		}, given)
		bucket["location"], s.buckets[name] = strings.ToUpper(fmt.Sprint(bucket["location"])), bucket
		return touch(bucket)
	})
	s.handle("/storage/v1/b/{bucket}", func(r *http.Request, changes object) (object, int) {
		bucket := s.buckets[r.PathValue("bucket")]
		if r.Method == http.MethodDelete {
			delete(s.buckets, r.PathValue("bucket"))
		} else if r.Method == http.MethodPatch && bucket != nil {
			return touch(patch(bucket, changes))
		}
		return found(bucket)
	})
}
