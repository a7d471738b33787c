package survey

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gcedrift/gcpclient"
	"gcedrift/internal/drift"
	"gcedrift/internal/load/googlehttp"
	"gcedrift/internal/model/environ"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/value"
	"gcedrift/internal/terraform/eval"
)

// tokenVariable holds a token to read Compute with, whatever the provider block says.
const tokenVariable = "GCEDRIFT_ACCESS_TOKEN"

const tokenAdvice = "set " + tokenVariable + " to a token of someone with roles/compute.viewer, " +
	"such as that of `gcloud auth print-access-token`"

// signIn is whom to read a project as, or why it cannot be read.
type signIn struct {
	options gcpclient.Options
	refusal error
}

// SignIn says how a provider block with these arguments signs in. It refuses
// what gcedrift cannot do alike, rather than sign in as someone else.
func SignIn(argument func(name string) value.Value, env func(string) string) (gcpclient.Options, error) {
	options := credentialsIn(argument).Or(gcpclient.OptionsFromEnv(env))
	// Each of the two settings falls back on its own variable.
	options.QuotaProject = ""
	if override, _ := strconv.ParseBool(cmp.Or(argument("user_project_override").Text(), env("USER_PROJECT_OVERRIDE"))); override {
		options.QuotaProject = cmp.Or(argument("billing_project").Text(), env("GOOGLE_BILLING_PROJECT"))
	}
	isUnknown := func(name string) bool {
		_, unknown := argument(name).FirstUnknown()
		return unknown
	}
	if err := googlehttp.CheckMutualTLS(env); err != nil {
		return options, err
	}
	if isUnknown("compute_custom_endpoint") && options.Endpoint == "" {
		return options, fmt.Errorf(unknownSetting, "compute_custom_endpoint", "set GOOGLE_COMPUTE_CUSTOM_ENDPOINT to it")
	}
	token := env(tokenVariable)
	universe := cmp.Or(argument("universe_domain").Text(), env("GOOGLE_CLOUD_UNIVERSE_DOMAIN"))
	if (isUnknown("universe_domain") || googlehttp.IsOtherUniverse(universe)) && (token == "" || options.Endpoint == "") {
		return options, fmt.Errorf("the provider has a universe_domain, which gcedrift does not support; "+
			"set GOOGLE_COMPUTE_CUSTOM_ENDPOINT to that cloud's Compute endpoint, and %s", tokenAdvice)
	}
	if token != "" {
		return gcpclient.Options{Endpoint: options.Endpoint, AccessToken: token}, nil
	}
	if external := argument("external_credentials"); external.IsUnknown() || external.Len() > 0 {
		return options, fmt.Errorf("the provider signs in with external_credentials, which gcedrift does not support; %s", tokenAdvice)
	}
	for _, name := range []string{"access_token", "credentials", "impersonate_service_account", "impersonate_service_account_delegates"} {
		if isUnknown(name) {
			return options, fmt.Errorf(unknownSetting, name, tokenAdvice)
		}
	}
	return options, nil
}

const unknownSetting = "the provider's %s comes from a data source, an unset variable or another value that gcedrift cannot work out; %s"

// credentialsIn is what a provider block's own arguments say of signing in.
func credentialsIn(argument func(name string) value.Value) gcpclient.Options {
	return gcpclient.Options{
		Endpoint:                  argument("compute_custom_endpoint").Text(),
		AccessToken:               argument("access_token").Text(),
		Credentials:               argument("credentials").Text(),
		ImpersonateServiceAccount: argument("impersonate_service_account").Text(),
		ImpersonateDelegates:      argument("impersonate_service_account_delegates").Texts(),
	}
}

func argumentsOf(provider *eval.Provider) func(name string) value.Value {
	return func(name string) value.Value { return drift.ProviderArgument(provider, name) }
}

func credentialsOf(provider *eval.Provider) gcpclient.Options {
	return credentialsIn(argumentsOf(provider))
}

// signInOf finds a key or token file from the root, where Terraform runs.
func (r *Root) signInOf(provider *eval.Provider) signIn {
	options, refusal := SignIn(argumentsOf(provider), environ.List(r.Environ).Get)
	for _, setting := range []*string{&options.Credentials, &options.AccessToken} {
		path := filepath.Join(r.Config.Dir, *setting)
		if info, err := os.Stat(path); err == nil && !info.IsDir() && !filepath.IsAbs(*setting) {
			*setting = path
		}
	}
	return signIn{options, refusal}
}

// credentials are the secrets that the root's provider blocks hold.
func (r *Root) credentials() []string {
	var secrets []string
	for _, given := range r.Config.Backend.Config {
		if key, text, _ := strings.Cut(given, "="); text != "" && IsSecretSetting(key) {
			secrets = append(secrets, text)
		}
	}
	for _, provider := range r.providers {
		options := credentialsOf(provider)
		if options.AccessToken != "" {
			secrets = append(secrets, options.AccessToken)
		}
		if strings.Contains(options.Credentials, "{") {
			secrets = append(secrets, options.Credentials)
		}
	}
	return secrets
}

// IsSecretSetting reports whether a backend's setting may hold a secret.
func IsSecretSetting(key string) bool {
	return secret.IsKey(key) || slices.Contains([]string{"credentials", "encryption_key", "conn_str", "access_key"}, key)
}
