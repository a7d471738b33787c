package survey

import (
	"fmt"
	"strings"
	"testing"

	"gcedrift/internal/model/environ"
	"gcedrift/internal/model/value"
)

func TestSignInFollowsTheProviderOrRefusesByName(t *testing.T) {
	type block = map[string]value.Value
	text, token := value.String, tokenVariable+"=viewer "
	for _, test := range []struct {
		block block
		env   string
		// want is the token and the project to charge, or a part of the refusal.
		want string
	}{
		{block{"billing_project": text("own")}, "", "[ ]"},
		{block{"billing_project": text("own")}, "USER_PROJECT_OVERRIDE=true GOOGLE_BILLING_PROJECT=other", "[ own]"},
		{block{"user_project_override": value.Bool(true)}, "GOOGLE_BILLING_PROJECT=other", "[ other]"},
		{block{"user_project_override": value.Bool(false)}, "USER_PROJECT_OVERRIDE=true GOOGLE_BILLING_PROJECT=other", "[ ]"},
		{block{"universe_domain": text("googleapis.com"), "access_token": text("own")}, "GOOGLE_OAUTH_ACCESS_TOKEN=other", "[own ]"},
		{block{"credentials": value.Unknown}, "GOOGLE_OAUTH_ACCESS_TOKEN=other", "provider's credentials"},
		{block{"impersonate_service_account": value.AfterApply}, "", "impersonate_service_account"},
		{block{"impersonate_service_account_delegates": value.List(value.Unknown)}, "", "_delegates"},
		{block{"compute_custom_endpoint": value.Unknown}, token, "GOOGLE_COMPUTE_CUSTOM_ENDPOINT"},
		{block{"external_credentials": value.List(value.Object(nil))}, "", "external_credentials"},
		{block{"external_credentials": value.List(value.Object(nil))}, token, "[viewer ]"},
		{block{"universe_domain": text("sovereign.example")}, token, "universe_domain"},
		{block{"universe_domain": text("sovereign.example")}, token + "GOOGLE_COMPUTE_CUSTOM_ENDPOINT=http://127.0.0.1/", "[viewer ]"},
		{nil, "GOOGLE_API_USE_CLIENT_CERTIFICATE=true", "mTLS"},
		{nil, "GOOGLE_API_USE_MTLS_ENDPOINT=always", "mTLS"},
		{nil, "GOOGLE_API_USE_CLIENT_CERTIFICATE=false GOOGLE_API_USE_MTLS_ENDPOINT=auto", "[ ]"},
	} {
		options, err := SignIn(func(name string) value.Value { return test.block[name] }, environ.List(strings.Fields(test.env)).Get)
		got := fmt.Sprint([]string{options.AccessToken, options.QuotaProject})
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%v with %q: %s, want %s", test.block, test.env, got, test.want)
		}
	}
}
