// Package browser lets tests look at a page in headless Chromium.
package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"
)

// prologue precedes a page's own scripts, to catch what goes wrong in them.
const prologue = `<script>
const pageErrors = [];
addEventListener("error", e => pageErrors.push(e.message || "could not load " + e.target.outerHTML), true);
</script>`

// epilogue leaves the answer in the document, which is all that Chromium prints.
const epilogue = `<script>
addEventListener("load", () => {
  let value;
  try { value = (() => { %s })(); } catch (e) { pageErrors.push(String(e)); }
  document.documentElement.innerHTML = "<p id=answer>" + encodeURIComponent(JSON.stringify({value, errors: pageErrors}));
});
</script>`

var (
	head   = regexp.MustCompile(`(?i)<head>`)
	answer = regexp.MustCompile(`<p id="answer">([^<]*)`)
)

// Eval loads a page that has a <head>, with no network, runs the body of a
// JavaScript function in it, and decodes what that returns into result. The test
// fails if a script throws or a resource is missing, and is skipped without Chromium.
func Eval(t *testing.T, page []byte, script string, result any) {
	t.Helper()
	program := find(t)
	dir := t.TempDir()
	at := head.FindIndex(page)
	if at == nil {
		t.Fatal("the page has no <head>")
	}
	path := filepath.Join(dir, "page.html")
	if err := os.WriteFile(path, fmt.Appendf(nil, "%s%s%s"+epilogue, page[:at[1]], prologue, page[at[1]:], script), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	// Chromium's sandbox cannot start in most containers, and the page is the test's own.
	document, err := exec.CommandContext(ctx, program, "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
		"--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--window-size=1280,900", "--user-data-dir="+filepath.Join(dir, "profile"), "--dump-dom", path).Output()
	match := answer.FindSubmatch(document)
	if err != nil || match == nil {
		t.Fatalf("%s gave no answer: %v\n%.500s", program, err, document)
	}
	reply := struct {
		Value  any
		Errors []string
	}{Value: result}
	text, _ := url.PathUnescape(string(match[1]))
	if err := json.Unmarshal([]byte(text), &reply); err != nil || len(reply.Errors) > 0 {
		t.Fatalf("the page answered %s (%v)", text, err)
	}
}

func find(t *testing.T) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("Chromium is not installed")
	return ""
}
