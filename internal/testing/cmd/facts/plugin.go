package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/known/emptypb"
)

// plugin is a running provider, spoken to in version 5 of Terraform's plugin
// protocol. A plan takes milliseconds this way, and seconds through Terraform.
type plugin struct {
	process *exec.Cmd
	conn    *grpc.ClientConn
	home    string
}

const (
	// magicCookie is the constant by which a provider knows that it is run as a plugin.
	magicCookie = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"
	callTimeout = 2 * time.Minute
	maxReply    = 256 << 20
)

// startPlugin runs a provider whose every request goes to the server at this URL.
func startPlugin(program, server string) (*plugin, error) {
	home, err := os.MkdirTemp("", "facts")
	if err != nil {
		return nil, err
	}
	p := &plugin{process: exec.Command(program), home: home}
	p.process.Env = []string{
		"TF_PLUGIN_MAGIC_COOKIE=" + magicCookie, "PLUGIN_PROTOCOL_VERSIONS=5", "HOME=" + home, "TMPDIR=" + home,
		"TF_LOG_SDK=off", "TF_LOG_SDK_PROTO=off", "TF_LOG_PROVIDER=off", "GOGC=800",
		"HTTP_PROXY=" + server, "HTTPS_PROXY=" + server, "GCE_METADATA_HOST=" + strings.TrimPrefix(server, "http://"),
		"GOOGLE_COMPUTE_CUSTOM_ENDPOINT=" + server + "/compute/v1/", "GOOGLE_COMPUTE_BETA_CUSTOM_ENDPOINT=" + server + "/compute/beta/",
	}
	if err := p.connect(); err != nil {
		p.stop()
		return nil, fmt.Errorf("%s: %w", program, err)
	}
	return p, nil
}

func (p *plugin) connect() error {
	stdout, err := p.process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := p.process.Start(); err != nil {
		return err
	}
	// The greeting is like "1|5|unix|/tmp/plugin1|grpc|".
	greeting, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		return err
	}
	parts := strings.Split(greeting, "|")
	if len(parts) < 5 || parts[1] != "5" || parts[2] != "unix" {
		return fmt.Errorf("it does not speak protocol 5 on a Unix socket: %q", greeting)
	}
	p.conn, err = grpc.NewClient("unix://"+parts[3], grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxReply)))
	return err
}

func (p *plugin) stop() {
	if p.conn != nil {
		_ = p.conn.Close()
	}
	if p.process.Process != nil {
		_ = p.process.Process.Kill()
		_ = p.process.Wait()
	}
	_ = os.RemoveAll(p.home)
}

// call sends a request whose fields are numbered from 1. The protocol's Go types are
// internal to Terraform, so both messages travel as the unknown fields of an empty one.
func (p *plugin) call(method string, fields ...[]byte) (message, error) {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	var request, reply emptypb.Empty
	request.ProtoReflect().SetUnknown(encode(fields...))
	err := p.conn.Invoke(ctx, "/tfplugin5.Provider/"+method, &request, &reply)
	return message(reply.ProtoReflect().GetUnknown()), err
}

func encode(fields ...[]byte) []byte {
	var encoded []byte
	for i, field := range fields {
		encoded = protowire.AppendBytes(protowire.AppendTag(encoded, protowire.Number(i+1), protowire.BytesType), field)
	}
	return encoded
}

// dynamic is the protocol's DynamicValue.
func dynamic(v cty.Value) []byte {
	packed, err := msgpack.Marshal(v, v.Type())
	if err != nil {
		panic(err) // Only a value that does not fit the type fails.
	}
	return encode(packed)
}

// message is an encoded protocol buffer.
type message []byte

// all gives each value of a field, without its length.
func (m message) all(number protowire.Number) []message {
	var values []message
	for len(m) > 0 {
		found, kind, size := protowire.ConsumeField(m)
		if size < 0 {
			break
		}
		if found == number {
			content := m[protowire.SizeTag(found):size]
			if kind == protowire.BytesType {
				content, _ = protowire.ConsumeBytes(content)
			}
			values = append(values, content)
		}
		m = m[size:]
	}
	return values
}

func (m message) get(number protowire.Number) message {
	if values := m.all(number); len(values) > 0 {
		return values[0]
	}
	return nil
}

func (m message) number(number protowire.Number) uint64 {
	n, _ := protowire.ConsumeVarint(m.get(number))
	return n
}

// complaints are the summaries of the errors among a reply's diagnostics.
func (m message) complaints(number protowire.Number) []string {
	const severity, summary, isError = 1, 2, 1
	var summaries []string
	for _, diagnostic := range m.all(number) {
		if diagnostic.number(severity) == isError {
			summaries = append(summaries, string(diagnostic.get(summary)))
		}
	}
	return summaries
}

// schemas gives the Block messages of the provider itself, and of each resource type.
func (p *plugin) schemas() (own message, types map[string]message, err error) {
	const provider, resources, key, entry, block = 1, 2, 1, 2, 2
	reply, err := p.call("GetSchema")
	types = map[string]message{}
	for _, resource := range reply.all(resources) {
		types[string(resource.get(key))] = resource.get(entry).get(block)
	}
	return reply.get(provider).get(block), types, err
}

func (p *plugin) configure(config cty.Value) error {
	const diagnostics = 1
	reply, err := p.call("Configure", []byte("1.5.0"), dynamic(config))
	if complaints := reply.complaints(diagnostics); len(complaints) > 0 {
		return fmt.Errorf("the provider refuses its configuration: %s", strings.Join(complaints, "; "))
	}
	return err
}

func (p *plugin) validate(typeName string, config cty.Value) (complaints []string, err error) {
	const diagnostics = 1
	reply, err := p.call("ValidateResourceTypeConfig", []byte(typeName), dynamic(config))
	return reply.complaints(diagnostics), err
}

// plan is the provider's answer. Its state is cty.NilVal if the provider refused.
type plan struct {
	state cty.Value
	// replacedFor are the dotted paths, without indexes, that force a replacement. One that leads into a set stops there.
	replacedFor []string
}

func (p *plugin) plan(typeName string, prior, proposed, config cty.Value) (plan, error) {
	const plannedState, requiresReplace, diagnostics, packed, steps, attributeName = 1, 2, 4, 1, 1, 1
	reply, err := p.call("PlanResourceChange", []byte(typeName), dynamic(prior), dynamic(proposed), dynamic(config))
	if err != nil || len(reply.complaints(diagnostics)) > 0 {
		return plan{}, err
	}
	var planned plan
	for _, path := range reply.all(requiresReplace) {
		var names []string
		for _, step := range path.all(steps) {
			if name := step.get(attributeName); name != nil {
				names = append(names, string(name))
			}
		}
		planned.replacedFor = append(planned.replacedFor, strings.Join(names, "."))
	}
	planned.state, err = msgpack.Unmarshal(reply.get(plannedState).get(packed), config.Type())
	return planned, err
}
