package report_test

import (
	"context"
	"fmt"
	"html"
	"image"
	"image/png"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/striate/striate/graph/avs/report"
)

// manyImages writes a summary of n images in two folders. The order parameter falls from one to the next.
func manyImages(t testing.TB, dir string, n int, more ...string) {
	rows := make([]string, n)
	for i := range rows {
		rows[i] = fmt.Sprintf("%c/%d.tif,%[2]d,%d,%v,map -save none", 'a'+i%2, i, i*7%180, float64(n-i)/float64(n))
	}
	summarise(t, dir, "output,angle,order_parameter,flags", append(more, rows...)...)
}

// browse opens a report in Chromium, and returns what a script puts into the page's title.
func browse(t *testing.T, path, script string) string {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed")
	}
	write(t, path, read(t, path)+"<script>"+script+"</script>")
	args := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking " +
		"--disable-component-update --disable-sync --dump-dom")
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // It does not start as root otherwise.
	}
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(path)}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	page, err := exec.CommandContext(ctx, chromium, append(args, "--user-data-dir="+t.TempDir(), address.String())...).
		Output()
	check(t, err)
	return html.UnescapeString(string(regexp.MustCompile(`<title>(.*?)</title>`).FindSubmatch(page)[1]))
}

func TestReportInABrowser(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("its files cannot have such names")
	}
	const name = `<img src=x onerror=document.body.remove()> 50% #1?&amp;'`
	dir := t.TempDir()
	manyImages(t, dir, 2000, slices.Repeat([]string{"a/</script>" + name + ".tif," + name + ",,,"}, 2)...)
	picture, err := os.Create(filepath.Join(dir, name+"-map.png"))
	check(t, err)
	check(t, png.Encode(picture, image.NewGray(image.Rect(0, 0, 7, 7))))
	check(t, picture.Close())
	check(t, report.Write(dir))

	got := browse(t, filepath.Join(dir, "report.html"), `
		const seen = [], all = query => [...document.querySelectorAll(query)];
		const see = () => seen.push(all("#results td")[0].textContent);
		const click = text => all("button").find(button => button.textContent === text).click();
		const map = all("#results img")[0];
		map.loading = "eager";
		see();
		seen.push(map.closest("td").rowSpan);
		click("order parameter"); see();
		click("order parameter"); see();
		click("Next"); see();
		click("file"); click("file"); see();
		filter.value = "B/77"; filter.oninput(); seen.push(showing.textContent);
		seen.push(all("#tests tbody tr").length);
		all("figure")[0].append(map);
		onload = () => document.title = [...seen, ...all("img").map(img => img.naturalWidth > 0)].join("|");`)
	want := "a/</script>" + name + ".tif|2|b/1999.tif|a/0.tif|a/100.tif|b/1999.tif|1 to 6 of 6|2|true|true|true"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestReportGivesTheMethods(t *testing.T) {
	dir := t.TempDir()
	manyImages(t, dir, 6)
	check(t, report.Write(dir))
	page := read(t, filepath.Join(dir, "report.html"))
	for _, want := range []string{"6 images with striate (devel)", "striate map -save none", "a, n = 3", "Mann"} {
		if !strings.Contains(page, want) {
			t.Errorf("it lacks %q", want)
		}
	}
	if regexp.MustCompile(`https?://`).MatchString(page) {
		t.Error("it refers to the network")
	}
}

func TestReportPoolsVeryManyRegions(t *testing.T) {
	dir, rows := t.TempDir(), make([]string, 20002)
	for i := range rows {
		rows[i] = fmt.Sprintf("a.tif,%d,%d", i, 10+i%2*10)
	}
	summarise(t, dir, "region,angle", rows...)
	check(t, report.Write(dir))
	if page := read(t, filepath.Join(dir, "report.html")); !strings.Contains(page, `"mean of 20002, of 20002","15"`) {
		t.Errorf("%d bytes, and no pooled row", len(page))
	}
}

func BenchmarkReportOf2000Images(b *testing.B) {
	dir := b.TempDir()
	manyImages(b, dir, 2000)
	for b.Loop() {
		check(b, report.Write(dir))
	}
}
