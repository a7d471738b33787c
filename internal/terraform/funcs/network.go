package funcs

import (
	"errors"
	"math/big"
	"net"
	"regexp"
	"strings"

	"github.com/apparentlymart/go-cidr/cidr"
	ctycidr "github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/gocty"
)

// The versions in go-cty-funcs stop at 32 bits and reject leading zeros.
var networkFuncs = table{
	"cidrcontains": ofStrings(cty.Bool, cidrContains, "containing_prefix", "contained_ip_or_prefix"),
	"cidrhost":     define(cty.String, cidrHost, param("prefix", cty.String), param("hostnum", cty.Number)),
	"cidrnetmask":  ofStrings(cty.String, cidrNetmask, "prefix"),
	"cidrsubnet":   define(cty.String, cidrSubnet, param("prefix", cty.String), param("newbits", cty.Number), param("netnum", cty.Number)),
	"cidrsubnets":  variadic(cty.List(cty.String), cidrSubnets, param("prefix", cty.String), param("newbits", cty.Number)),
}

var leadingZeros = regexp.MustCompile(`(^|\.)0+(\d)`)

// parsePrefix reads an octet such as 010 as decimal, as Terraform does.
func parsePrefix(text string) (*net.IPNet, error) {
	_, network, err := net.ParseCIDR(leadingZeros.ReplaceAllString(text, "$1$2"))
	return network, err
}

func cidrHost(args []cty.Value) (cty.Value, error) {
	var host big.Int
	network, err := parsePrefix(args[0].AsString())
	if err := errors.Join(err, gocty.FromCtyValue(args[1], &host)); err != nil {
		return cty.NilVal, err
	}
	ip, err := cidr.HostBig(network, &host)
	if err != nil {
		return cty.NilVal, err
	}
	return cty.StringVal(ip.String()), nil
}

func cidrNetmask(args []string) (cty.Value, error) {
	network, err := parsePrefix(args[0])
	if err != nil {
		return cty.NilVal, err
	}
	if network.IP.To4() == nil {
		return cty.NilVal, function.NewArgErrorf(0, "only an IPv4 prefix has a netmask")
	}
	return cty.StringVal(net.IP(network.Mask).String()), nil
}

func cidrSubnet(args []cty.Value) (cty.Value, error) {
	var bits int
	var number big.Int
	network, err := parsePrefix(args[0].AsString())
	if err := errors.Join(err, gocty.FromCtyValue(args[1], &bits), gocty.FromCtyValue(args[2], &number)); err != nil {
		return cty.NilVal, err
	}
	subnet, err := cidr.SubnetBig(network, bits, &number)
	if err != nil {
		return cty.NilVal, err
	}
	return cty.StringVal(subnet.String()), nil
}

func cidrSubnets(args []cty.Value) (cty.Value, error) {
	network, err := parsePrefix(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	return ctycidr.Subnets(cty.StringVal(network.String()), args[1:]...)
}

func cidrContains(args []string) (cty.Value, error) {
	inner := args[1]
	if !strings.Contains(inner, "/") {
		inner += hostSuffix(inner)
	}
	outerNet, outerErr := parsePrefix(args[0])
	innerNet, innerErr := parsePrefix(inner)
	if err := errors.Join(outerErr, innerErr); err != nil {
		return cty.NilVal, err
	}
	if (outerNet.IP.To4() == nil) != (innerNet.IP.To4() == nil) {
		return cty.NilVal, errors.New("the arguments are of different address families")
	}
	first, last := cidr.AddressRange(innerNet)
	return cty.BoolVal(outerNet.Contains(first) && outerNet.Contains(last)), nil
}

func hostSuffix(address string) string {
	if strings.Contains(address, ":") {
		return "/128"
	}
	return "/32"
}
