package llc_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"html"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	llc "github.com/llc-go/llc-go"
	"github.com/llc-go/llc-go/internal/testtool"
)

// drawn asks for every stage, laid out by Graphviz, which must not warn.
func drawn(t *testing.T, format string) llc.Dump {
	dot := testtool.Need(t, "dot", "graphviz")
	return llc.Dump{Stages: []string{"all"}, Format: format, Layout: func(graphs []byte) ([]byte, error) {
		var warnings bytes.Buffer
		cmd := exec.Command(dot, "-Tsvg")
		cmd.Stdin, cmd.Stderr = bytes.NewReader(graphs), &warnings
		svg, err := cmd.Output()
		if warnings.Len() > 0 {
			err = fmt.Errorf("dot warns: %s", &warnings)
		}
		return svg, err
	}}
}

// longSum has a block that is too large to draw.
func longSum() string {
	body := "%v0 = add i32 %x, %y"
	for i := range 300 {
		body += fmt.Sprintf("; %%v%d = %s i32 %%v%d, %%y", i+1, [...]string{"mul", "xor"}[i%2], i)
	}
	return string(function("i32 @long(i32 %x, i32 %y)", body+"; ret i32 %v300"))
}

func TestImages(t *testing.T) {
	t.Parallel()
	_, files := dumps(t, twoFunctions+longSum(), plain, drawn(t, "svg"))
	var svg struct {
		Title string `xml:"g>text"`
	}
	if err := xml.Unmarshal([]byte(files["f.b2.4-selected.svg"]), &svg); err != nil || svg.Title != "selected DAG of @f, block b2 (%no)" {
		t.Errorf("got the title %q, %v", svg.Title, err)
	}
	if text := files["long.b0.1-built.txt"]; !strings.HasPrefix(text, "This block is too large to draw") || !strings.Contains(text, "i32 = xor") || len(files) != 25 {
		t.Errorf("got %d files, and for the large block %.200q", len(files), text)
	}
}

func TestDumpOneBlock(t *testing.T) {
	for block, want := range map[string]string{"no": "f.b2.1-built.txt", "%yes": "f.b1.1-built.txt", "b0": "f.b0.1-built.txt g.b0.1-built.txt"} {
		_, files := dumps(t, twoFunctions, plain, llc.Dump{Stages: []string{"built"}, Block: block})
		if got := strings.Join(slices.Sorted(maps.Keys(files)), " "); got != want {
			t.Errorf("%s: got %s, want %s", block, got, want)
		}
	}
}

func TestPagesRepeatAndChangeNothing(t *testing.T) {
	forEachTarget(t, func(t *testing.T, tg target) {
		o := tg.options(modes[3], llc.Object)
		out, first := dumps(t, logged, o, drawn(t, "html"))
		o.Workers = 8
		if _, second := dumps(t, logged, o, drawn(t, "html")); len(first) != 4 || !maps.Equal(first, second) {
			t.Errorf("the %d pages are not 4, or do not repeat", len(first))
		}
		if !bytes.Equal(out, compile(t, []byte(logged), o)) {
			t.Error("the pages changed the code")
		}
	})
}

// pageState is what a page shows after some clicks.
type pageState struct {
	Title, Footer string
	Marked        map[string][]string // the text of the marked items, by the heading of their column
	Elements      []string            // the names of all kinds of element
}

// browse opens a page in Chromium, which can reach no host, and clicks on each text in turn, given as "column: text".
func browse(t *testing.T, page string, clicks ...string) (state pageState) {
	t.Helper()
	chromium := testtool.Need(t, "chromium", "chromium")
	list, _ := json.Marshal(clicks)
	script := `<script>{
const heading = e => e.closest("section").firstChild.textContent, all = s => [...document.querySelectorAll(s)], Marked = {};
for (const [column, text] of (` + string(list) + ` ?? []).map(c => c.split(": ")))
  all(".item, button").find(e => heading(e) === column && e.textContent.includes(text)).dispatchEvent(new MouseEvent("click"));
for (const e of all(".related, .chosen")) (Marked[heading(e)] ??= []).push((e.querySelector("text") ?? e).textContent.trim());
document.body.textContent = "STATE" + JSON.stringify({Title: document.querySelector("h1").textContent, Marked,
  Footer: document.querySelector("footer").innerText, Elements: [...new Set(all("body *").map(e => e.localName))]}) + "STATE";
}</script>`
	path := save(t, "page.html", []byte(strings.Replace(page, "</body>\n</html>", script+"</body></html>", 1)))
	profile, err := os.MkdirTemp("", "chromium") // its helpers may still write there when it has ended
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(profile) }()
	dom, err := exec.CommandContext(t.Context(), chromium, "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
		"--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir="+profile, "--dump-dom", "file://"+path).Output()
	found := regexp.MustCompile(`<body>STATE(.*)STATE`).FindSubmatch(dom)
	if err != nil || found == nil {
		t.Fatalf("the page did not run: %v", err)
	}
	if err := json.Unmarshal([]byte(html.UnescapeString(string(found[1]))), &state); err != nil {
		t.Fatal(err)
	}
	return state
}

// expect checks the marked items of each column, joined by "|", against a pattern.
func (s pageState) expect(t *testing.T, want map[string]string) {
	t.Helper()
	for column, pattern := range want {
		if got := strings.Join(s.Marked[column], "|"); !regexp.MustCompile("^(?:" + pattern + ")$").MatchString(got) {
			t.Errorf("%s has %q marked, want %s", column, got, pattern)
		}
	}
}

func TestPageInBrowser(t *testing.T) {
	t.Parallel()
	odd := `"</script><!--<script><img src=x>"`
	_, pages := dumps(t, logged+"\n"+longSum()+oddModule([]string{odd}), plain, drawn(t, "html"))

	state := browse(t, pages["bump.html"], "DAG: legalized", "Assembly: addl")
	state.expect(t, map[string]string{
		"IR": `%field .*\|%old .*\|%new .*\|store [^|]*`, "DAG": `.*= load.*= add.*= store[^|]*`,
		"Before allocation": `ADD32m [^|]*`, "After allocation": `ADD32m [^|]*`, "Assembly": `addl [^|]*`,
	})
	if !regexp.MustCompile(`rule ADD32m \(isel/x86/\w+\.rules:\d+\)`).MatchString(state.Footer) {
		t.Errorf("the rule is not named in %q", state.Footer)
	}

	// The DAG follows a click into another block, and its nodes lead on.
	browse(t, pages["loop.html"], "IR: %step = mul", "DAG: = mul").expect(t, map[string]string{"IR": `%step [^|]*`, "Assembly": `imulq [^|]*`})
	browse(t, pages["long.html"], "DAG: = add").expect(t, map[string]string{"IR": `%v0 = add [^|]*`, "Assembly": `(addl|leal) [^|]*`})

	for name, page := range pages {
		if strings.HasPrefix(name, "%3C") {
			state = browse(t, page, "DAG: selected", "IR: ret")
		}
	}
	if state.Title != "@"+odd || !strings.Contains(state.Footer, odd) || slices.Contains(state.Elements, "img") || !slices.Contains(state.Elements, "svg") {
		t.Errorf("a name did not stay text: %+v", state)
	}
}

func TestFollowingAShuffle(t *testing.T) {
	t.Parallel()
	src, err := os.ReadFile("examples/zip.ll")
	if err != nil {
		t.Fatal(err)
	}
	_, pages := dumps(t, string(src), llc.Options{Features: "+neon"}, drawn(t, "html"))
	state := browse(t, pages["zip.html"], "IR: shufflevector")
	state.expect(t, map[string]string{"DAG": `[^|]*= shuffle<lanes 0 4 1 5>[^|]*`, "Assembly": `vzip\.32 [^|]*`})
	if !regexp.MustCompile(`VZIP32q \(isel/arm/\w+\.rules:\d+\)`).MatchString(state.Footer) {
		t.Errorf("the record is not named in %q", state.Footer)
	}
	browse(t, pages["zip.html"], "Assembly: vzip", "DAG: legalized").expect(t, map[string]string{"IR": `%low = [^|]*`, "DAG": `[^|]*VZIP32q[^|]*`})
}
