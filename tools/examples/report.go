// Turns the iso-codes list of languages into a compressed HTML page, over and over, under the CPU profiler.
package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"html/template"
	"io"
	"log"
	"os"
	"regexp"
	"runtime/pprof"
)

const rounds = 200

type language struct {
	Code string `json:"alpha_3"`
	Name string `json:"name"`
	Kind string `json:"-"`
}

var (
	qualifier = regexp.MustCompile(`(?i)\b(sign language|creole|pidgin|(?:north|south|east|west)(?:ern)?|old|middle)\b`)
	page      = template.Must(template.New("page").Parse(
		`<ul>{{range .}}<li id="{{.Code}}">{{.Name}}{{with .Kind}} <em>{{.}}</em>{{end}}</li>{{end}}</ul>`))
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func decode(data []byte) []language {
	var lists map[string][]language
	check(json.Unmarshal(data, &lists))
	return lists["639-3"]
}

func classify(languages []language) {
	for i := range languages {
		languages[i].Kind = qualifier.FindString(languages[i].Name)
	}
}

func render(languages []language) []byte {
	var html bytes.Buffer
	check(page.Execute(&html, languages))
	return html.Bytes()
}

func compress(html []byte) {
	writer := gzip.NewWriter(io.Discard)
	_, err := writer.Write(html)
	check(err)
	check(writer.Close())
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: report iso_639-3.json profile.pb.gz")
	}
	data, err := os.ReadFile(os.Args[1])
	check(err)
	profile, err := os.Create(os.Args[2])
	check(err)

	check(pprof.StartCPUProfile(profile))
	for range rounds {
		languages := decode(data)
		classify(languages)
		compress(render(languages))
	}
	pprof.StopCPUProfile()
	check(profile.Close())
}
