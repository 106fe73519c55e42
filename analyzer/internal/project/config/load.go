package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// Load reads explicitPath or, if that is empty, the nearest .tenantvet.yaml in root or above it.
// With no file it returns the zero Config.
func Load(root, explicitPath string) (*Config, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	path := explicitPath
	if path == "" {
		if path, err = find(root); err != nil {
			return nil, err
		}
	}
	if path == "" {
		return &Config{}, nil
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}
	c := &Config{Path: path, Dir: root}
	if below, err := filepath.Rel(filepath.Dir(path), root); err == nil && filepath.IsLocal(below) {
		c.Dir, c.rootFromDir = filepath.Dir(path), filepath.ToSlash(below)
	}
	if err := c.parse(data); err != nil {
		return nil, err
	}
	return c, nil
}

func find(dir string) (string, error) {
	for {
		path := filepath.Join(dir, FileName)
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			return path, err
		}
		// Ignoring the other spelling would drop the user's settings in silence.
		other := filepath.Join(dir, ".tenantvet.yml")
		if _, err := os.Lstat(other); err == nil {
			return "", fmt.Errorf("%s: rename this file to %s", other, FileName)
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", nil
		}
		dir = parent
	}
}

var yamlError = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)

func (c *Config) parse(data []byte) error {
	d := decoder{Config: c}
	stream := yaml.NewDecoder(bytes.NewReader(data))
	for seen := false; ; {
		var document yaml.Node
		switch err := stream.Decode(&document); {
		case errors.Is(err, io.EOF):
			return errors.Join(d.errs...)
		case err != nil:
			line, message := 1, err.Error()
			if match := yamlError.FindStringSubmatch(message); match != nil {
				line, _ = strconv.Atoi(match[1])
				message = match[2]
			}
			return c.Errorf(max(line, 1), "%s", message)
		case isNull(document.Content[0]):
		case seen:
			return c.Errorf(document.Line, "the file holds a second YAML document")
		default:
			seen = true
			d.settings(document.Content[0])
		}
	}
}
