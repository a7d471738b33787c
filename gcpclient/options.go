package gcpclient

import (
	"cmp"
	"strconv"
	"time"
)

// Options say where the API is and whom to sign in as. The zero value reads
// Google's service with Application Default Credentials.
type Options struct {
	// Endpoint replaces https://compute.googleapis.com/compute/v1/.
	Endpoint string
	// AccessToken is an OAuth token or the path of one. It beats Credentials.
	AccessToken string
	// Credentials is a JSON key or the path of one.
	Credentials               string
	ImpersonateServiceAccount string
	ImpersonateDelegates      []string
	// QuotaProject is charged for the requests.
	QuotaProject string
	// RetryFor bounds the retries of one request. The default is 90 seconds.
	RetryFor time.Duration
	// Progress is called after each reply with the totals so far, one call at a time.
	Progress func(Progress)
}

// Progress counts what a Client has done.
type Progress struct {
	Requests int
	Objects  int
}

// OptionsFromEnv reads the Google provider's environment variables.
func OptionsFromEnv(getenv func(string) string) Options {
	options := Options{
		Endpoint:                  getenv("GOOGLE_COMPUTE_CUSTOM_ENDPOINT"),
		AccessToken:               getenv("GOOGLE_OAUTH_ACCESS_TOKEN"),
		Credentials:               cmp.Or(getenv("GOOGLE_CREDENTIALS"), getenv("GOOGLE_CLOUD_KEYFILE_JSON"), getenv("GCLOUD_KEYFILE_JSON")),
		ImpersonateServiceAccount: getenv("GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"),
	}
	if override, _ := strconv.ParseBool(getenv("USER_PROJECT_OVERRIDE")); override {
		options.QuotaProject = getenv("GOOGLE_BILLING_PROJECT")
	}
	return options
}

// Or fills what o leaves unset from fallback, as the provider fills its block
// from the environment: either kind of credential in o hides both in fallback.
func (o Options) Or(fallback Options) Options {
	if o.AccessToken == "" && o.Credentials == "" {
		o.AccessToken, o.Credentials = fallback.AccessToken, fallback.Credentials
	}
	if o.ImpersonateDelegates == nil {
		o.ImpersonateDelegates = fallback.ImpersonateDelegates
	}
	if o.Progress == nil {
		o.Progress = fallback.Progress
	}
	o.Endpoint = cmp.Or(o.Endpoint, fallback.Endpoint)
	o.ImpersonateServiceAccount = cmp.Or(o.ImpersonateServiceAccount, fallback.ImpersonateServiceAccount)
	o.QuotaProject = cmp.Or(o.QuotaProject, fallback.QuotaProject)
	o.RetryFor = cmp.Or(o.RetryFor, fallback.RetryFor)
	return o
}
