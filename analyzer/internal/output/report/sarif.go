package report

import (
	"cmp"
	"io"
	"net/url"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

// object is a SARIF object. The format is too deep, and too little of it is used, for named types
// to be any clearer.
type object = map[string]any

// In a SARIF message, brackets make a link and braces a placeholder.
var escapeSARIF = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func sarifText(text string) object { return object{"text": escapeSARIF.Replace(text)} }

// SARIF writes a SARIF 2.1.0 log whose paths start from the repository's root.
func (r *Report) SARIF(w io.Writer) error {
	rules, results, notifications := []object{}, []object{}, []object{}
	for _, rule := range r.Rules {
		rules = append(rules, object{
			"id":                   rule.Name,
			"shortDescription":     sarifText(rule.Summary),
			"fullDescription":      sarifText(cmp.Or(rule.Description, rule.Summary)),
			"help":                 sarifText("Run: tenantvet explain " + rule.Name),
			"defaultConfiguration": object{"level": rule.Severity},
			"properties":           object{"tags": []string{"security"}},
		})
	}
	repository := r.repository()
	for _, fault := range finding.ByUrgency(r.Findings) {
		results = append(results, r.sarifResult(fault, repository))
	}
	for _, problem := range r.Problems {
		notifications = append(notifications, object{"level": "error", "message": sarifText(Harmless(problem))})
	}
	return WriteJSON(w, object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "tenantvet", "version": r.Version, "rules": rules}},
			"invocations": []object{{"executionSuccessful": len(r.Problems) == 0, "toolExecutionNotifications": notifications}},
			"columnKind":  "utf16CodeUnits",
			"results":     results,
		}},
	})
}

// maxFlows is the most paths that are given for one fault.
const maxFlows = 10

func (r *Report) sarifResult(fault []finding.Finding, repository string) object {
	f := fault[0]
	result := object{
		"ruleId":              f.Rule,
		"level":               f.Severity,
		"message":             sarifText(r.explanation(fault, repository, pathless, "")),
		"locations":           []object{r.sarifLocation(f.EditAt(), repository)},
		"partialFingerprints": object{"tenantvet/v1": f.Fingerprint},
	}
	if i := slices.IndexFunc(r.Rules, func(rule Rule) bool { return rule.Name == f.Rule }); i >= 0 {
		result["ruleIndex"] = i
	}
	var flows []object
	for _, f := range fault {
		var steps []object
		for _, step := range f.Path {
			location := r.sarifLocation(step.Place, repository)
			location["message"] = sarifText(Harmless(StepText(step)))
			steps = append(steps, object{"location": location})
		}
		if steps != nil && len(flows) < maxFlows {
			flows = append(flows, object{"message": sarifText(Harmless(cmp.Or(f.Entry, f.Message))), "threadFlows": []object{{"locations": steps}}})
		}
	}
	if flows != nil {
		result["codeFlows"] = flows
	}
	return result
}

func (r *Report) sarifLocation(place finding.Place, repository string) object {
	region := object{"startLine": max(place.Line, 1)}
	if before, after := r.sourceLine(place); place.Column > 0 && after != "" {
		region["startColumn"] = len(utf16.Encode([]rune(before))) + 1
	}
	uri := url.URL{Path: r.from(repository, place.File)}
	location := object{"physicalLocation": object{
		"artifactLocation": object{"uri": uri.String(), "uriBaseId": "%SRCROOT%"},
		"region":           region,
	}}
	if place.Function != "" {
		location["logicalLocations"] = []object{{"name": place.Function}}
	}
	return location
}
