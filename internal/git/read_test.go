package git

import (
	"bufio"
	"slices"
	"strings"
	"testing"
)

func TestEveryReadingCommandIsAQuestionForGit(t *testing.T) {
	for op := range readTable {
		if !op.Git() {
			t.Errorf("%s has a command, but its Git method returns false", op)
		}
	}
}

func TestEachObjectReadsEveryFormat(t *testing.T) {
	const output = "3\none\n" + "blob 5\nt\nw\no\n" + "HEAD:a 12 b missing\n" + "id 0 1 2\n\n" + "id missing\n"
	var got []string
	visit := func(o BatchObject) error {
		if o.Missing() {
			got = append(got, "missing")
			return nil
		}
		start, err := o.Start(nil, 3)
		got = append(got, string(start))
		return err
	}
	err := EachObject(bufio.NewReader(strings.NewReader(output)), visit)
	if want := []string{"one", "t\nw", "missing", "", "missing"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
	if err := EachObject(bufio.NewReader(strings.NewReader("9\ncut short")), visit); err == nil {
		t.Error("an object that was cut short is no error")
	}
}
